"""What is too large is refused before it takes the memory, and damaged input gets a message."""

import pytest
from builders import FLIGHTS, small, study_of, write_study
from hypothesis import given
from hypothesis import strategies as st

import terminal_sim as ts
from terminal_sim.domain import size_limits

ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 10))
FILES = {
    "flights.csv": FLIGHTS,
    "counts.csv": "time,area,occupancy\n" + "".join(f"2026-03-14 0{h}:00,Hall,{h}\n" for h in range(5, 9)),
    "openings.csv": "facility,start,end,servers\nNorth,2026-03-14 05:00,2026-03-14 07:00,2\n",
    "show-up.csv": "minutes_before,percent\n30,10\n60,50\n90,40\n",
    "scenarios/late.yaml": "changes:\n- {delay: XA 1, minutes: 30}\n- {close: North, from: 6:00, to: 7:00}\n",
}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("terminal.yaml", "[" * 40 + "]" * 40, "30 levels"),
        ("terminal.yaml", "[" * 5000, "not a YAML file"),
        ("terminal.yaml", "areas: &own [*own]", "30 levels"),
        ("terminal.yaml", ALIASES, "500,000 values"),
        ("terminal.yaml", "#" * 5_000_001, "larger than 5 MB"),
        ("flights.csv", FLIGHTS + "\n" * 5_000_000, "over 5,000,000 rows"),
        ("flights.csv", FLIGHTS + "," * 100_000 + "\n" + FLIGHTS * 200, "50,000,000 cells"),
        (
            "flights.csv",
            FLIGHTS + "XA 3,2027-03-14,09:00,150\n",
            "XA 3 on 2027-03-14. Look for a mistyped year",
        ),
        ("flights.csv", FLIGHTS + "XA 3,2062-03-14,09:00,150\n", "mistyped year"),
        ("flights.csv", FLIGHTS + "XA 3,2026-03-14,09:00,1000000\n", "outside 0 to 2,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_past_a_limit_is_refused(tmp_path, name, text, message):
    (write_study(tmp_path) / name).write_text(text)
    with pytest.raises(ts.InputError, match=message):
        ts.load_study(tmp_path)


def test_too_many_areas_or_passengers_are_refused(tmp_path):
    areas = [{"id": f"A{number}", "floor_m2": 1, "x_m": 0, "y_m": 0} for number in range(2001)]
    with pytest.raises(ts.InputError, match=r"areas has over 2,000 entries\. Remove some"):
        study_of(tmp_path, small(areas=areas))
    crowd = "flight,std,seats\n" + "".join(f"XA {number},2026-03-14 09:00,2000\n" for number in range(2000))
    with pytest.raises(ts.InputError, match="passengers in one day"):
        ts.run(study_of(tmp_path, flights=crowd))


def test_a_season_is_limited_by_its_flights_and_not_by_the_days_between_them(tmp_path, monkeypatch):
    """March 2026 has five Mondays, and three of them lie two weeks apart."""
    season = "flight,std,seats,valid_from,valid_to,weekdays,frequency_rate\n"
    season += "XA 1,08:00,150,2026-03-01,2026-03-31,Mon,1\nXA 2,09:00,150,2026-03-01,2026-03-31,Mon,2\n"
    monkeypatch.setattr("terminal_sim.io.flights.schedule.MAX_FLIGHTS", 8)
    assert len(study_of(tmp_path, flights=season).flights) == 8
    monkeypatch.setattr("terminal_sim.io.flights.schedule.MAX_FLIGHTS", 7)
    with pytest.raises(ts.InputError, match="over 7 flights"):
        study_of(tmp_path, flights=season)
    monkeypatch.setattr("terminal_sim.io.flights.schedule.MAX_FLIGHTS", 1)
    with pytest.raises(ts.InputError, match="over 1 flights"):
        study_of(tmp_path)


@pytest.mark.parametrize(
    ("limit", "size", "message"),
    [
        ("MAX_WALKS", 9 * 9, "make 81 walks"),  # seven areas, and two places behind lanes
        ("MAX_ROUTE_CELLS", 5, "different routes, which is the limit for 5 facilities"),
        ("MAX_STOP_CHOICES", 2, "there are 2 shops"),  # the café, before check-in and after it
    ],
)
def test_a_terminal_is_refused_just_past_a_product_of_its_sizes(tmp_path, monkeypatch, limit, size, message):
    monkeypatch.setattr(size_limits, limit, size)
    study_of(tmp_path)
    monkeypatch.setattr(size_limits, limit, size - 1)
    with pytest.raises(ts.InputError, match=f"terminal.yaml.*{message}"):
        study_of(tmp_path)


@pytest.mark.parametrize(("limit", "size"), [("MAX_WALKS", 2 * 9 * 9), ("MAX_ROUTE_CELLS", 2 * 5)])
def test_closed_links_count_towards_the_walks_and_routes(tmp_path, monkeypatch, limit, size):
    study = study_of(tmp_path, shut=[{"close_link": ["Hall", "North"]}])
    monkeypatch.setattr(size_limits, limit, size)
    ts.run(study, scenario="shut")
    monkeypatch.setattr(size_limits, limit, size - 1)
    with pytest.raises(ts.InputError, match="of closed links make"):
        ts.run(study, scenario="shut")


def test_scenarios_that_are_too_many_together_are_refused_before_any_is_run(tmp_path):
    """A second's intervals make about 150,000 counts in each replication."""
    names = {f"late-{minutes}": [{"delay": "XA 1", "minutes": minutes}] for minutes in (1, 2, 3)}
    with pytest.raises(ts.InputError, match="Together, the scenarios make over 400,000,000 counts"):
        ts.whatif(study_of(tmp_path, **names), list(names), replications=800, interval_min=1 / 60)


def test_a_forecast_of_too_many_passengers_in_all_is_refused(tmp_path):
    crowd = "flight,std,seats\n" + "".join(f"XA {number},2026-03-14 09:00,2000\n" for number in range(50))
    with pytest.raises(ts.InputError, match="over 30,000,000 passengers"):
        ts.forecast(study_of(tmp_path, flights=crowd), replications=500)


@pytest.mark.parametrize("name", [*FILES, "terminal.yaml"])
def test_a_file_cut_short_or_mistyped_is_read_or_refused_by_name(tmp_path, name):
    def read():
        study = ts.load_study(tmp_path, openings=tmp_path / "openings.csv", show_up=tmp_path / "show-up.csv")
        ts.read_counts(tmp_path / "counts.csv", study)
        study.scenario("late")

    write_study(tmp_path)
    for other, text in FILES.items():
        (tmp_path / other).write_text(text)
    read()
    clean = (tmp_path / name).read_text()

    @given(
        st.integers(0, len(clean)),
        st.sampled_from([0, 1, 5, len(clean)]),
        st.sampled_from(["", "-", "9999", "1e999", "nan", '"', ",", "\n", ":", "{", "é", "*", "0"]),
    )
    def check(place, lost, typed):
        (tmp_path / name).write_text(clean[:place] + typed + clean[place + lost :])
        try:
            read()
        except ts.InputError as error:
            assert ".csv" in str(error) or ".yaml" in str(error)

    check()
