"""A new file's headers are understood without a profile, or all the likely ones are offered."""

import pytest
from builders import small, study_of, write_study

import terminal_sim as ts


@pytest.mark.parametrize(
    ("header", "month"),
    [("Date (MM/DD/YYYY)", 2), ("Date [dd/mm/yy]", 3), ("DATE (m/d/y)", 2), ("Date (TT.MM.JJJJ)", 3)],
)
def test_a_format_in_brackets_is_no_part_of_the_name_and_gives_the_date_order(tmp_path, header, month):
    schedule = (
        f"Carrier Code,{header},Flight Number,STD (local time),Departure delay (Minutes),Seats [n]\n"
        "ZZ,02/03/2027,11,07:00,45,150\n"
    )
    [flight] = study_of(tmp_path, flights=schedule).flights
    assert (flight.name, flight.scheduled.month, flight.delay_s, flight.seats) == ("ZZ 11", month, 2700, 150)


@pytest.mark.parametrize("header", ["Pax (transfer)", "Delay (hours)", "Pax (000s)", "Pax (in)"])
def test_brackets_that_change_the_meaning_make_another_column(tmp_path, header):
    study = study_of(tmp_path, flights=f"flight,std,seats,{header}\nXA 1,2026-03-14 08:00,150,2\n")
    assert header not in study.headers["flights.csv"].values()


@pytest.mark.parametrize("order", [1, -1])
def test_local_times_are_preferred_to_those_in_utc(tmp_path, order):
    headers = ",".join(["STD (UTC)", "STD (LT)"][::order])
    times = ",".join(["23:30", "00:30"][::order])
    schedule = f"flight,date,{headers},seats\nXA 1,2026-03-14,{times},150\n"
    [flight] = study_of(tmp_path, small(timezone="Europe/Zurich"), schedule).flights
    assert f"{flight.scheduled:%d %H:%M}" == "14 00:30"


def test_each_column_that_would_do_is_offered_for_each_header(tmp_path):
    with pytest.raises(ts.InputError) as refusal:
        study_of(tmp_path, flights="flight,std,Kiste\nZZ 1,2027-02-01 07:00,320\n")
    offered = {(setting.key, setting.value) for setting in refusal.value.settings}
    assert offered >= {("aircraft", "Kiste"), ("seats", "Kiste"), ("passengers", "Kiste")}


def test_the_most_likely_header_is_offered_first(tmp_path):
    schedule = "flight,actualOffBlock,plannedDate,std,seats\nZZ 2,2027-02-02T00:12:00,2027-02-01,23:50,150\n"
    with pytest.raises(ts.InputError) as refusal:
        study_of(tmp_path, flights=schedule)
    first = refusal.value.settings[0]
    assert (first.key, first.value) == ("date", "plannedDate")


def test_a_column_goes_by_each_of_its_usual_names(tmp_path):
    study = ts.load_study(write_study(tmp_path), columns={"wait_min": "Average"})
    (tmp_path / "waits.csv").write_text("time,Average,Max\n2026-03-14 06:00,4,11\n2026-03-14 07:00,8,19\n")
    assert ts.read_counts(tmp_path / "waits.csv", study, area="North").values.tolist() == [[4, 8]]


def test_an_unknown_name_is_answered_with_those_of_every_kind_of_file(tmp_path):
    with pytest.raises(ts.InputError, match=r"For flights, .* seats.* For counts, .* throughput.* servers"):
        ts.load_study(write_study(tmp_path), columns={"xyz": "Average"})


def test_a_row_of_units_below_the_header_is_no_flight(tmp_path):
    schedule = "flight,date,std,seats,delay\n-,dd.mm.yyyy,hh:mm,[pax],min\nXA 1,14.03.2026,08:00,150,0\n"
    assert len(study_of(tmp_path, flights=schedule).flights) == 1
