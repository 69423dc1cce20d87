"""What is too large is refused before it takes the memory, and damaged input gets a message."""

import pytest
from builders import FLIGHTS, small, study_of, write_study
from hypothesis import given
from hypothesis import strategies as st

import terminal_sim as ts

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
    with pytest.raises(ts.InputError, match="2000"):
        study_of(tmp_path, small(areas=areas))
    crowd = "flight,std,seats\n" + "".join(f"XA {number},2026-03-14 09:00,2000\n" for number in range(2000))
    with pytest.raises(ts.InputError, match="passengers in one day"):
        ts.run(study_of(tmp_path, flights=crowd))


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
