"""Which rows of a schedule are arrivals, and when their passengers come."""

import pytest
from builders import small
from schedules import ARRIVING, asked, flown, load, whole

import terminal_sim as ts

ARRIVALS_ONLY = whole(passenger_types=[ARRIVING], stages=[{"id": "reclaim"}, {"id": "exit"}])
ARRIVALS_ONLY["facilities"] = ARRIVALS_ONLY["facilities"][-3:]
DAY = {"defaults": {"date": "2026-03-14", "seats": "100"}}
BOTH = ["A XA 1 14 06:00", "D XA 2 14 07:00"]


def read(folder, text, terminal=None, profile=None, **options):
    return load(folder, text, terminal, DAY | (profile or {}), **options)


@pytest.mark.parametrize(
    "text",
    [
        "flight,direction,std\nXA 1,arrival,06:00\nXA 2,departure,07:00",
        "A/D,flight,STA\nA,XA 1,06:00\nD,XA 2,07:00",
        "flight,time,Is arrival\nXA 1,06:00,Y\nXA 2,07:00,N",
        "flight,time,Type\nXA 1,06:00,Arrival\nXA 2,07:00,Departure",
        "flight,sta,std\nXA 1,06:00,\nXA 2,,07:00",
        "A/D,flight,sta,std\nA,XA 1,06:00,04:30\nD,XA 2,08:30,07:00",
        "flight,time\nArrivals at Terminal 1\nXA 1,06:00\nDepartures\nXA 2,07:00",
        "flight,time,from,to\nXA 1,06:00,FRA,\nXA 2,07:00,,FRA",
        "flight,time,from,to\nXA 1,06:00,FRA,ZRH\nXA 2,07:00,ZRH,FRA\nXA 3,08:00,FRA,LHR",
        "flight,origin,std,dest,sta\nXA 1,FRA,05:00,ZRH,06:00\nXA 2,ZRH,07:00,FRA,08:00\n"
        "XA 3,FRA,09:00,LHR,10:00",
        "A/D,flight,time,Destination\nA,XA 1,06:00,FRA\nD,XA 2,07:00,LHR",
        "Arr Flight,From,STA,Dep Flight,To,STD\nXA 1,FRA,06:00,XA 2,LHR,07:00",
        "Arr Flight,STA,Dep Flight,STD\nXA 1,06:00,,\n,,XA 2,07:00",
        "Arr Flight,From,STA,Dep Flight,To,STD\nXA 1,FRA,06:00,XA 2,LHR,07:00\n,ZRH,,XA 2,LHR,07:00",
        "A/D,flight,Inbound flight,time\nA,XA 1,,06:00\nD,XA 2,XA 1,07:00",
    ],
)
def test_each_shape_of_file_gives_the_same_two_movements(tmp_path, text):
    assert flown(read(tmp_path, text)) == BOTH


@pytest.mark.parametrize(
    "text", ["flight,sta\nXA 1,06:00", "flight,ETA\nXA 1,06:00", "flight,time,origin\nXA 1,06:00,FRA"]
)
def test_an_arrivals_board_needs_no_direction_and_its_lack_of_departures_is_noted(tmp_path, text):
    study = read(tmp_path, text)
    assert flown(study) == BOTH[:1]
    assert any("no flight is a departure" in notice for notice in study.notices)


def test_each_terminal_skips_the_direction_that_it_has_no_passengers_for(tmp_path):
    text = "flight,A/D,time,ETA\nXA 1,A,06:00,\nXA 2,D,07:00,soon"
    arriving = read(tmp_path, text, ARRIVALS_ONLY)
    assert (flown(arriving), arriving.notices) == (BOTH[:1], ("flights.csv: skipped as departures: row 3.",))
    departing = read(tmp_path, text, small())
    assert (flown(departing), departing.notices[0]) == (BOTH[1:], "flights.csv: skipped as arrivals: row 2.")


def test_a_terminal_of_arrivals_says_how_to_read_times_that_are_called_std(tmp_path):
    with pytest.raises(ts.InputError, match=r"only arrivals.*'sta': 'std'"):
        read(tmp_path, "flight,std\nXA 1,06:00", ARRIVALS_ONLY)
    assert flown(read(tmp_path, "flight,std\nXA 1,06:00", ARRIVALS_ONLY, columns={"sta": "std"})) == BOTH[:1]


@pytest.mark.parametrize(
    ("text", "key", "answer", "flights"),
    [
        ("flight,Time (in local)\nXA 1,06:00", ("defaults", "direction"), "arrival", BOTH[:1]),
        (
            "flight,from,sta,std,to\nXA 1,FRA,06:00,07:00,LHR",
            ("defaults", "direction"),
            "turnaround",
            [BOTH[0], "D XA 1 14 07:00"],
        ),
        ("flight,A/D,std\nXA 1,A,06:00\nXA 2,D,07:00\nXA 2,,07:00", ("defaults", "direction"), "D", BOTH),
        ("flight,std,from,to\nXA 1,06:00,FRA,ZRH\nXA 2,07:00,ZRH,FRA", ("columns", "sta"), "std", BOTH),
        (
            "flight,A/D,std,Arr local\nXA 1,A,05:00,06:00\nXA 2,D,07:00,",
            ("columns", "sta"),
            "Arr local",
            BOTH,
        ),
        (
            "flight,sta,std,A/D,Prev\nXA 2,06:00,07:00,turnaround,XA 1",
            ("columns", "arrival_flight"),
            "Prev",
            BOTH,
        ),
        (
            "arr flight,sta,flight,std\nXA 1,23:00,XA 2,07:00",
            ("date_of",),
            "departure",
            ["A XA 1 13 23:00", BOTH[1]],
        ),
        (
            "arr flight,sta,flight,std\nXA 1,23:00,XA 2,07:00",
            ("date_of",),
            "arrival",
            ["A XA 1 14 23:00", "D XA 2 15 07:00"],
        ),
    ],
)
def test_what_the_file_leaves_open_is_one_question_that_its_answer_settles(
    tmp_path, text, key, answer, flights
):
    assert asked(tmp_path, text, profile=DAY) == [key]
    profile = DAY | {key[0]: DAY.get(key[0], {}) | {key[1]: answer} if key[1:] else answer}
    assert flown(load(tmp_path, text, profile=profile)) == flights


def test_routes_need_the_terminals_airport(tmp_path):
    text = "flight,sta,origin,dest\nXA 1,06:00,FRA,ZRH\nXA 3,07:00,FRA,LHR"
    with pytest.raises(ts.InputError, match="row 2: the flights are at ZRH, LHR, and none is the 'airport'"):
        read(tmp_path, text, whole(airport=""))
    assert flown(read(tmp_path, text)) == BOTH[:1]


def test_a_turnaround_gives_each_flight_its_own_passengers(tmp_path):
    text = "arr flight,sta,flight,std,pax,transfer pax{}\nXA 1,06:00,XA 2,07:00,80,5{}"
    assert asked(tmp_path, text.format("", ""), profile=DAY) == [
        ("columns", "arrival_passengers"),
        ("columns", "arrival_connecting"),
    ]
    study = read(tmp_path, text.format(",arr pax,arr transfer pax", ",60,7"))
    assert [(f.booked(1), f.connecting) for f in study.flights] == [(60, 7), (80, 5)]


@pytest.mark.parametrize(
    ("origin", "std", "sta", "arrives"),
    [
        ("JFK", "18:00", "08:00", "15 08:00"),
        ("LHR", "22:30", "00:55", "15 00:55"),
        ("HEL", "07:00", "08:50", "14 08:50"),
        ("SIN", "23:30", "06:10", "15 06:10"),
        ("DXB", "09:00", "08:55", "14 08:55"),  # It is two or three hours later there.
        ("JFK", "18:00", "08:00+1", "15 08:00"),
    ],
)
def test_a_route_arrives_on_the_day_that_its_two_clocks_show(tmp_path, origin, std, sta, arrives):
    text = f"flight,origin,dest,std,sta\nXA 1,{origin},ZRH,{std},{sta}"
    assert flown(read(tmp_path, text)) == [f"A XA 1 {arrives}"]


@pytest.mark.parametrize(
    ("headers", "cells", "delay_min"),
    [
        ("sta,eta", "06:00,05:50", -10),
        ("sta,eta", "23:50,00:20", 30),
        ("sta,eta", "00:10,23:55", -15),
        ("sta,eta", "06:00,23:00", 17 * 60),
        ("sta,eta", "06:00,15/03/2026 06:05", 24 * 60 + 5),
        ("sta,ETA (UTC)", "06:00,05:10", 10),
        ("sta,eta,AIBT", "06:00,06:30,06:12", 12),
        ("sta,Est Time,ATA", "06:00,06:30,", 30),
        ("sta,delay_min", "06:00,-7", -7),
        ("sta,ata,Arr delay", "06:00,02:00,1200", 1200),
        ("sta,Dep delay", "06:00,45", 0),
        ("std,Est Time,delay_min", "06:00,06:30,-7", 0),
    ],
)
def test_an_arrival_comes_at_its_actual_or_estimated_time(tmp_path, headers, cells, delay_min):
    [flight] = read(tmp_path, f"flight,{headers}\nXA 1,{cells}").flights
    assert flight.delay_s == 60 * delay_min


def test_an_estimate_in_another_year_is_refused(tmp_path):
    with pytest.raises(ts.InputError, match="row 2: '2062-03-14 06:00' under 'eta' is over a day before"):
        read(tmp_path, "flight,sta,eta\nXA 1,06:00,2062-03-14 06:00")


@pytest.mark.parametrize(
    ("headers", "first", "second"),
    [
        ("Status", "Landed 05:58", "Diverted"),
        ("Status", "Bags on belt", "Cancelled"),
        ("Status", "Diverted from GVA", "Diverted to BSL"),
        ("Remarks", "Arrived", "Umgeleitet"),
        ("Diverted", "0.00", "1.00"),
        ("ATA,Arr delay", "06:05,5", "NA,NA"),
    ],
)
def test_a_cancelled_or_diverted_arrival_brings_nobody(tmp_path, headers, first, second):
    study = read(tmp_path, f"flight,sta,{headers}\nXA 1,06:00,{first}\nXA 3,07:00,{second}")
    assert flown(study) == BOTH[:1]
    assert [(f.name, f.direction) for f in study.cancellations.flights] == [("XA 3", "arrival")]


def test_a_diverted_departure_has_left_and_a_late_arrival_is_still_to_come(tmp_path):
    assert flown(read(tmp_path, "flight,A/D,time,Status\nXA 1,A,06:00,\nXA 2,D,07:00,Diverted")) == BOTH
    text = "flight,sta,eta,ata\nXA 1,06:00,09:00,\nXA 3,07:00,07:00,07:02\nXA 5,08:00,08:00,08:02"
    assert [flight.delay_s for flight in read(tmp_path, text).flights] == [3 * 3600, 120, 120]


def test_code_shares_and_repeats_are_of_one_direction(tmp_path):
    rows = ["XA 1,A,06:00,FRA,", "XB 901,A,06:00,FRA,Y", "XA 1,A,06:00,FRA,", "XA 1,D,06:00,FRA,"]
    study = read(tmp_path, "\n".join(["flight,A/D,time,Orig/Dest,Code share", *rows]))
    assert flown(study) == ["A XA 1 14 06:00", "D XA 1 14 06:00"]


def test_arrivals_from_one_origin_at_one_time_may_be_code_shares(tmp_path):
    text = "flight,sta,origin,dest\nXA 1,06:00,FRA,ZRH\nXB 901,06:00,{},ZRH"
    assert asked(tmp_path, text.format("FRA"), profile=DAY) == [("code_shares",)]
    assert len(read(tmp_path, text.format("LHR")).flights) == 2


def test_each_part_of_an_undated_board_runs_past_midnight(tmp_path):
    text = "flight,time,seats\nArrivals\nA,06:00,9\nB,23:55,9\nC,00:20,9\nDepartures\nD,05:00,9\nE,22:00,9"
    study = load(tmp_path, text, first_day="2026-03-14")
    assert flown(study) == ["D D 14 05:00", "A A 14 06:00", "D E 14 22:00", "A B 14 23:55", "A C 15 00:20"]


def test_an_on_time_table_of_routes_gives_each_direction_its_own_delay(tmp_path):
    text = (
        "FL_DATE,OP_CARRIER,FL_NUM,ORIGIN,DEST,CRS_DEP_TIME,DEP_TIME,DEP_DELAY,"
        "CRS_ARR_TIME,ARR_TIME,ARR_DELAY,CANCELLED,DIVERTED\n"
        "2026-03-14,XA,1,FRA,ZRH,500,520,20,600,612,12,0,0\n"
        "2026-03-14,XA,2,ZRH,FRA,700,705,5,800,,,0,1\n"
        "2026-03-14,XA,3,FRA,ZRH,900,905,5,1000,,,0,1\n"
        "2026-03-14,XA,5,LHR,ZRH,2230,2230,0,55,49,-6,0,0\n"
    )
    study = read(tmp_path, text)
    assert flown(study) == [*BOTH, "A XA 5 15 00:55"]
    assert [flight.delay_s / 60 for flight in study.flights] == [12, 5, -6]


def test_a_turnaround_may_have_each_header_twice(tmp_path):
    text = "Flight,STA,Pax,Flight,STD,Pax,A/D\nXA 1,06:00,60,XA 2,07:00,80,turnaround"
    columns = {"flight": "Flight #2", "passengers": "Pax #2"}
    keys = asked(tmp_path, text, profile=DAY, columns=columns)
    assert keys == [("columns", "arrival_flight"), ("columns", "arrival_passengers")]
    study = read(
        tmp_path, text, columns=columns | {"arrival_flight": "Flight #1", "arrival_passengers": "Pax #1"}
    )
    assert (flown(study), [flight.booked(1) for flight in study.flights]) == (BOTH, [60, 80])
