"""Schedules in SSIM's format. The records are laid out by the columns of the manual's chapter 7."""

import pytest
from builders import small, write_study
from schedules import whole

import terminal_sim as ts

HEADER = "1AIRLINE STANDARD SCHEDULE DATA SET"
TRAILER = "5 XA"
ZEROS = "0" * 200


def record(fields):
    """Puts each text at its first column, counted from 1."""
    line = ""
    for column, text in sorted(fields.items()):
        line = line.ljust(column - 1) + text
    return line.ljust(194) + "000000"


def carrier(mode="L", period="01FEB2728FEB27"):
    return record({1: "2", 2: mode, 3: "XA", 15: period})


def leg(flight="XA   11", period="01FEB2707FEB27", days="1", time="0700", route="ZRH FRA", **more):
    """1 February 2027 is a Monday."""
    origin, destination = route.split()
    return record(
        {
            1: "3",
            3: flight,
            10: "01" + more.get("number", "01") + more.get("service", "J"),
            15: period,
            29: days,
            36: more.get("rate", ""),
            37: origin + more.get("passengers", time) + time + more.get("offset", "+0100"),
            55: destination + "09000900+0100",
            73: more.get("aircraft", "320") + more.get("classes", ""),
            120: more.get("status", ""),
            149: more.get("disclosure", ""),
            173: more.get("configuration", ""),
            193: more.get("variation", ""),
        }
    )


def element(identifier, data):
    return record({1: "4 XA   110101J", 29: "AB", 31: identifier, 34: "ZRHFRA", 40: data})


def load(folder, *records, mode="L", terminal=None, separator="\n", encoding="utf-8", **options):
    write_study(folder, terminal or small(airport="ZRH", timezone="Europe/Zurich"))
    (folder / "flights.csv").unlink()
    lines = [HEADER.ljust(200), ZEROS, carrier(mode), ZEROS, *records, TRAILER.ljust(200), ZEROS]
    (folder / "flights.ssim").write_bytes(separator.join(lines).encode(encoding))
    return ts.load_study(folder, **options)


def flown(study):
    return [f"{flight.name} {flight.scheduled:%d %H:%M}" for flight in study.flights]


@pytest.mark.parametrize(
    "saved", [{}, {"separator": "\r\n"}, {"separator": ""}, {"encoding": "utf-16"}, {"encoding": "utf-8-sig"}]
)
def test_a_leg_flies_on_its_days_of_operation(tmp_path, saved):
    study = load(tmp_path, leg(days="1 3   7"), leg("XA   12", route="FRA ZRH"), **saved)
    assert flown(study) == ["XA 11 01 07:00", "XA 11 03 07:00", "XA 11 07 07:00"]


def test_a_frequency_rate_of_2_flies_every_second_week(tmp_path):
    study = load(tmp_path, leg(period="02FEB2718FEB27", days=" 2 4", rate="2"))
    assert [flight.scheduled.day for flight in study.flights] == [2, 4, 16, 18]


def test_each_carrier_has_its_own_time_mode(tmp_path):
    study = load(tmp_path, leg(time="2330"), TRAILER, carrier("L"), leg("XB   22", time="2330"), mode="U")
    assert flown(study) == ["XB 22 01 23:30", "XA 11 02 00:30"]


def test_the_offset_gives_local_times_to_a_terminal_without_a_time_zone(tmp_path):
    study = load(tmp_path, leg(time="0130", offset="-0500"), mode="U", terminal=small(airport="ZRH"))
    assert flown(study) == ["XA 11 31 20:30"]


@pytest.mark.parametrize(("mode", "hours"), [("L", [7, 7]), ("U", [8, 9])])
def test_the_time_mode_decides_what_stays_when_the_clocks_change(tmp_path, mode, hours):
    study = load(tmp_path, leg(period="22MAR2729MAR27"), mode=mode)
    assert [flight.scheduled.hour for flight in study.flights] == hours


def test_an_offset_that_the_terminal_never_has_is_converted(tmp_path):
    study = load(tmp_path, leg(offset="+0400"))
    assert flown(study) == ["XA 11 01 04:00"]
    assert "UTC+0400, which Europe/Zurich never is" in study.notices[0]


@pytest.mark.parametrize(("period", "days"), [("02FEB2702FEB27", " 2"), ("01FEB2701FEB27", "1")])
def test_a_later_leg_leaves_a_day_after_the_first_whether_or_not_its_days_were_adjusted(
    tmp_path, period, days
):
    first = leg(period="01FEB2701FEB27", time="2200", route="LHR ZRH", variation="01")
    study = load(tmp_path, first, leg(period=period, days=days, time="0100", number="02", variation="11"))
    assert flown(study) == ["XA 11 02 01:00"]


def test_passengers_may_leave_the_gate_on_the_day_before_the_aircraft(tmp_path):
    assert flown(load(tmp_path, leg(days=" 2", time="0005", passengers="2350"))) == ["XA 11 01 23:50"]


def test_an_open_period_is_that_of_the_carriers_schedule(tmp_path):
    assert [f.scheduled.day for f in load(tmp_path, leg(period="00XXX0000XXX00")).flights] == [1, 8, 15, 22]


def test_a_period_that_the_carrier_leaves_open_too_ends_with_the_study(tmp_path):
    records = (TRAILER, carrier(period="01FEB2700XXX00"), leg(period="01FEB2700XXX00"))
    assert len(load(tmp_path, *records, first_day="2027-02-01", last_day="2027-03-14").flights) == 6
    with pytest.raises(ts.InputError, match="no flight has a last day"):
        load(tmp_path, *records)


def test_only_services_with_passengers_fly(tmp_path):
    legs = [leg(f"XA   {10 + n}", time=f"070{n}", service=letter) for n, letter in enumerate("JCGFHMPUT")]
    study = load(tmp_path, *legs, leg("XA   30", aircraft="TRN", configuration="Y400"))
    assert [flight.name for flight in study.flights] == ["XA 10", "XA 11", "XA 12"]


@pytest.mark.parametrize(
    ("records", "seats"),
    [
        ([leg(configuration="C12Y150VV320A")], 162),
        ([leg(configuration="F008Y100LL12PP3")], 108),
        ([leg(configuration="XX"), element("108", "F8C40W24Y200VV77W1")], 272),
        ([leg(classes="C020BQV145")], 165),
        ([leg(configuration="CYVV321", classes="JCY")], 180),
    ],
)
def test_seats_come_from_the_configuration_or_else_the_type(tmp_path, records, seats):
    assert [flight.seats for flight in load(tmp_path, *records).flights] == [seats]


@pytest.mark.parametrize(
    "records",
    [
        [leg("YB 9011"), element("050", "XA   11"), leg()],
        [leg("YB 9011"), leg(), element("010", "ZC 8011 /YB 9011")],
        [leg("YB 9011", disclosure="L"), leg()],
    ],
)
def test_a_code_share_counts_once_as_its_operating_flight(tmp_path, records):
    assert flown(load(tmp_path, *records)) == ["XA 11 01 07:00"]


def test_code_shares_count_once_without_their_operating_flight_too(tmp_path):
    records = [leg("YB 9011"), element("050", "XA 0011"), leg("ZC 8011"), element("050", "XA   11")]
    assert flown(load(tmp_path, *records)) == ["ZC 8011 01 07:00"]


def test_a_leg_is_international_by_its_status_or_else_by_its_countries(tmp_path):
    legs = [
        leg("XA    1", status="DD"),
        leg("XA    2", route="ZRH GVA", status="II"),
        leg("XA    3", route="ZRH GVA"),
        leg("XA    4", route="ZRH JFK"),
    ]
    assert [flight.sector == "international" for flight in load(tmp_path, *legs).flights] == [
        False,
        True,
        False,
        True,
    ]


def test_bare_legs_are_read_as_local_with_their_line_numbers(tmp_path):
    path = tmp_path / "legs.txt"
    path.write_text(f"{leg()[:75]}\n{leg('XA   12', service='F')}\n")
    study = ts.load_study(
        write_study(tmp_path, small(airport="LSZH", timezone="Europe/Zurich")), flights=path
    )
    assert flown(study) == ["XA 11 01 07:00"]
    assert "taken as local" in study.notices[0]
    assert "row 2." in study.notices[1]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([leg(time="2790")], "line 5: '2790' in columns 44 to 47 is no aircraft's departure"),
        ([leg(period="30FEB2731MAR27")], "line 5: '30FEB27' is not a date"),
        ([leg(), "Thank you"], "line 6: 'Thank you' is no SSIM record"),
        ([carrier(" "), leg()], "line 5: ' ' in column 2 does not say whether"),
        ([leg(route="GVA FRA")], "no leg leaves from ZRH. They leave from GVA"),
        ([], "has no flight legs"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(tmp_path, records, message):
    with pytest.raises(ts.InputError, match=message):
        load(tmp_path, *records)


@pytest.mark.parametrize("typed", ["XA    11", "XA 11"])
def test_a_flight_number_with_the_wrong_padding_is_read(tmp_path, typed):
    study = load(tmp_path, leg(configuration="Y99", variation="01").replace("XA   11", typed))
    assert (flown(study), study.flights[0].seats) == (["XA 11 01 07:00"], 99)


def test_a_fault_in_another_airports_leg_stops_nothing(tmp_path):
    assert len(load(tmp_path, leg(), leg(time="2790", route="FRA ZRH")).flights) == 1


def test_a_terminal_without_an_airport_is_asked_for_it(tmp_path):
    legs = [leg(), leg("XA   12", route="FRA ZRH"), leg("XA   13", route="GVA ZRH")]
    with pytest.raises(ts.InputError, match=r"Name yours as 'airport'.* proposed answer is ZRH"):
        load(tmp_path, *legs, terminal=small(timezone="Europe/Zurich"))


@pytest.mark.parametrize(
    ("mode", "times", "arrives"),
    [
        ("L", {"time": "0700"}, "01 09:00"),
        ("L", {"time": "1900", "offset": "-0500"}, "02 09:00"),
        ("L", {"time": "1000", "offset": "+0800"}, "01 09:00"),
        ("U", {"time": "2300", "offset": "-0500"}, "02 10:00"),
    ],
)
def test_a_leg_to_the_airport_is_an_arrival_on_the_day_on_which_it_lands(tmp_path, mode, times, arrives):
    legs = [leg(route="JFK ZRH", **times), leg("XA   12", days="3"), leg("XA   13", route="JFK FRA")]
    study = load(tmp_path, *legs, mode=mode, terminal=whole(sectors=["Schengen", "non-Schengen"]))
    assert flown(study)[0] == f"XA 11 {arrives}"
    assert [(flight.direction, flight.sector) for flight in study.flights] == [
        ("arrival", "non-Schengen"),
        ("departure", "Schengen"),
    ]
