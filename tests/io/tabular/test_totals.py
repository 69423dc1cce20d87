import pytest
from builders import small, write_study

import terminal_sim as ts

FLIGHTS = "Date;Airline;Flight;STD;Seats;Pax\n14.03.2026;XA;1;08:00;180;150\n"
COUNTS = "Date;Hour;Checkpoint;Throughput\n14.03.2026;6;North;2\n14.03.2026;7;North;3\n"


def counts(folder, text, terminal=None):
    (folder / "counts.csv").write_text(text)
    study = ts.load_study(write_study(folder, terminal or small(), FLIGHTS))
    return ts.read_counts(folder / "counts.csv", study)


@pytest.mark.parametrize("row", ["14.03.2026 Total;;;;180;150", ";XA Total;;;180", ";;;;180;150"])
def test_a_schedules_total_is_skipped_and_quoted(tmp_path, row):
    study = ts.load_study(write_study(tmp_path, flights=FLIGHTS + row))
    text = " ".join(filter(None, row.split(";")))
    assert len(study.flights) == 1
    assert study.notices == (f"flights.csv: skipped as a total or a note: row 3 ('{text}').",)


@pytest.mark.parametrize("cells", [";Total 5", "Total;5"])
def test_a_flight_called_total_flies(tmp_path, cells):
    study = ts.load_study(write_study(tmp_path, flights=f"{FLIGHTS}14.03.2026;{cells};09:00;50;"))
    assert [flight.name for flight in study.flights] == ["XA 1", "Total 5"]


def test_a_flight_without_its_time_is_no_total(tmp_path):
    with pytest.raises(ts.InputError, match="row 3: the time is missing"):
        ts.load_study(write_study(tmp_path, flights=FLIGHTS + ";;2;;180;150"))


@pytest.mark.parametrize("row", [";;Total North;5", "14.03.2026;;North Total;5", "14.03.2026;7;Total;3"])
def test_a_total_of_counts_is_skipped(tmp_path, row):
    assert counts(tmp_path, COUNTS + row).values.tolist() == [[2, 3]]


def test_a_sensor_called_total_is_counted(tmp_path):
    terminal = small()
    next(area for area in terminal["areas"] if area["id"] == "North")["sensors"] = ["Total North"]
    assert counts(tmp_path, COUNTS.replace("North", "Total North"), terminal).values.tolist() == [[2, 3]]


@pytest.mark.parametrize(("hour", "message"), [("", "the time is missing"), ("8x", "'8x' is not a time")])
def test_a_bad_hour_among_bare_ones_is_named_by_its_own_row(tmp_path, hour, message):
    with pytest.raises(ts.InputError, match=f"row 4: {message}"):
        counts(tmp_path, f"{COUNTS}14.03.2026;{hour};North;5")
