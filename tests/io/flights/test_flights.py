from datetime import date

import pytest
from builders import small, write_study

import terminal_sim as ts

THREE = [
    ("XA 101", "2026-03-14 06:10", 180),
    ("XA 205", "2026-03-14 13:45", 150),
    ("XB 77", "2026-03-14 23:55", 120),
]


def load(folder, text, encoding="utf-8", terminal=None, **options):
    (write_study(folder, terminal or small()) / "flights.csv").write_bytes(text.encode(encoding))
    return ts.load_study(folder, **options)


def read(*args, **kwargs):
    return [(f.name, f"{f.scheduled:%Y-%m-%d %H:%M}", f.seats) for f in load(*args, **kwargs).flights]


def three(day="2026-03-14", times=("06:10", "13:45", "23:55"), separator=","):
    rows = [
        ("flight", "date", "std", "seats"),
        *((n, day, t, str(s)) for (n, _, s), t in zip(THREE, times, strict=True)),
    ]
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        three(),
        three(separator=";").replace("\n", "\r\n"),
        three(separator="\t").upper(),
        three(separator=" , "),
        three().replace(" ", "\N{NO-BREAK SPACE}").replace("180", "\uff11\uff18\uff10"),
        three() + ",450,Total,\n",
        *(
            three(day)
            for day in ("14.03.2026", "14/3/26", "3/14/2026", "20260314", "14-Mar-2026", '"March 14, 2026"')
        ),
        three("2026-03-14 00:00:00", ("6:10 AM", "1:45 pm", "11:55PM")),
        three(times=("610", "1345", "2355")),
        three(times=("06:10:00", "13:45:00", "23:55:00")),
        "Departures summer plan;;;\nPrinted 01.03.2026;;;\n;;;\nFlight No;Date;STD;Seats\n"
        "XA 101;14.03.2026;6:10;180\n"
        "XA 205;14.03.2026;13:45;150\n;;;\nXB 77;14.03.2026;23:55;120\nTotal;;;450\n",
        "std,carrier,flight,seats,Cancelled\n2026-03-14T23:55,XB,77,120,0\n2026-03-14T09:00,XA,999,,1\n"
        "2026-03-14T14:45+01:00,XA,205,150.0,no\n2026-03-14T06:10Z,XA,101,180,\n",
        three().replace("seats\n", "seats,status\n")
        + "XC 1,2026-03-14,09:00,99,Cancelled\nTimes may change\n",
    ],
)
def test_a_schedule_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text, terminal=small(timezone="UTC")) == THREE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_usual_encoding_keeps_its_accents(tmp_path, encoding):
    assert read(tmp_path, three().replace("XB 77", "Genève 77"), encoding)[2][0] == "Genève 77"


def test_utf_8_is_never_taken_for_chinese(tmp_path):
    text = "Departures summer plan;;;\nPrinted 01.03.2026;;;\n;;;\n" + three("14.03.2026", separator=";")
    assert read(tmp_path, text.replace("XB 77", "Foë Fôdé-Feçsüsî"))[2][0] == "Foë Fôdé-Feçsüsî"


def test_an_ambiguous_date_needs_the_user_to_say_which(tmp_path):
    with pytest.raises(
        ts.InputError, match=r"row 2: the date '03/04/2026' can be read two ways\. Pass date_order="
    ):
        load(tmp_path, three("03/04/2026"))
    for order, day in (("day-first", date(2026, 4, 3)), ("month-first", date(2026, 3, 4))):
        assert load(tmp_path, three("03/04/2026"), date_order=order).flights[0].scheduled.date() == day


def test_one_unambiguous_date_settles_the_others(tmp_path):
    assert read(tmp_path, three("03/04/2026") + "XC 1,13/04/2026,09:00,99\n")[0][1] == "2026-04-03 06:10"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("XC 1,2026-03-14,09:00,-5", "seats is -5, and cannot be negative"),
        ("XC 1,2026-03-14,09:00,1000000", "seats is 1000000, outside 0 to 2,000"),
        ("XC 1,2026-03-14,09:00,", "the flight has no seats"),
        ("XC 1,2026-03-14,09:00,99.5", "seats must be a whole number"),
        ("XC 1,2026-03-14,09:00,many", "seats 'many' is not a number"),
        ("XC 1,2026-03-14,25:00,99", "'25:00' is not a time of day"),
        ("XC 1,2026-02-30,09:00,99", "'2026-02-30' is not a date"),
        ("XC 1,14 March,09:00,99", "'14 March' is not a date"),
        ("XC 1,,09:00,99", "the date is missing"),
        ("xa 101,2026-03-14,06:10,99", "xa 101 at 2026-03-14 06:10 stands twice"),
        ("XC 1,2026-03-14,09:00,1,200", "more cells than the header"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(ts.InputError, match=rf"flights\.csv, row 5: {message}"):
        load(tmp_path, three() + row)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (
            three().replace("seats", "size"),
            {},
            "no column is called 'seats',.*{'seats': 'size'}",
        ),
        (three() + "XC 1,2062-03-14,09:00,99", {}, "Look for a mistyped year"),
        (three(), {"first_day": "2026-04-01"}, "no flight leaves in the period"),
        (three(), {"first_day": "2026-03-15", "last_day": "2026-03-14"}, "is before first_day"),
        (three(), {"last_day": "14/03/2026"}, "last_day` '14/03/2026' is not a date"),
        ("flight,std,seats,zone\nX,2026-03-14 06:00,9,B", {}, "row 2: the zone 'B' is not under 'zones'"),
        (
            "flight,std,seats,security\nX,2026-03-14 06:00,9,B7",
            {},
            "row 2: 'B7' under 'security' is no security",
        ),
        ("flight,std,seats,security\nX,2026-03-14 06:00,9,Cafe", {}, "row 2: 'Cafe' under .* is no security"),
        (three().replace("XB", "X\0B"), {}, "NUL bytes"),
        ("", {}, "flights.csv is empty"),
    ],
)
def test_a_bad_schedule_is_refused(tmp_path, text, options, message):
    with pytest.raises(ts.InputError, match=message):
        load(tmp_path, text, **options)


def test_a_flight_that_cannot_reach_its_gate_is_refused(tmp_path):
    ts.init(tmp_path, example="bwi")
    (tmp_path / "flights.csv").write_text(
        "flight,std,seats,security,gate\nX,2026-03-14 06:00,9,B Checkpoint,Gates DE\n"
    )
    with pytest.raises(ts.InputError, match="row 2: the gate cannot be reached"):
        ts.load_study(tmp_path)


def test_a_flights_own_load_factor_is_used(tmp_path):
    study = load(
        tmp_path,
        "flight;std;seats;Load factor\nA;2026-03-14 06:00;100;50%\nB;2026-03-14 07:00;100;0,9\n"
        "C;2026-03-14 08:00;200;\n",
    )
    assert study.assumed_passengers(study.flights) == pytest.approx(50 + 90 + 167)


def test_a_time_that_the_clocks_skip_is_refused(tmp_path):
    with pytest.raises(ts.InputError, match="the clocks in Europe/Zurich skip 2026-03-29 02:30"):
        load(tmp_path, "flight,std,seats\nX,2026-03-29 02:30,9", terminal=small(timezone="Europe/Zurich"))


def test_a_repeated_row_counts_once_and_is_named(tmp_path):
    study = load(tmp_path, three() + "xa101,2026-03-14,06:10,180\n")
    assert (len(study.flights), study.notices) == (3, ("flights.csv: skipped as repeats: row 5.",))


@pytest.mark.parametrize("last", ["00:20", "00:20+1", "24:20"])
def test_a_board_runs_past_midnight(tmp_path, last):
    text = f"flight,std,seats\nA,06:00,9\nB,23:55,9\nC,{last},9\n"
    assert read(tmp_path, text, first_day="2026-03-14")[2] == ("C", "2026-03-15 00:20", 9)


def test_a_seasons_schedule_flies_on_its_weekdays(tmp_path):
    """2 March 2026 is a Monday."""
    text = "flight,std,seats,days,valid from,valid to\nA,06:00,9,1.3....,2026-03-02,2026-03-09\n"
    flights = read(tmp_path, text + "B,07:00,9,Sat-Sun,2026-03-01,2026-03-07\n")
    assert [int(std[8:10]) for _, std, _ in flights] == [1, 2, 4, 7, 9]


def test_arrivals_and_other_airports_flights_are_left_out(tmp_path):
    text = "flight,std,seats,A/D,origin\nA,2026-03-14 06:00,9,D,ZRH\n"
    text += "B,2026-03-14 07:00,9,A,GVA\nC,2026-03-14 08:00,9,D,BSL\n"
    with pytest.raises(ts.InputError, match=r"'origin' holds ZRH, BSL\. Name yours as 'airport'"):
        load(tmp_path, text)
    assert [name for name, *_ in read(tmp_path, text, terminal=small(airport="zrh"))] == ["A"]


def test_unusual_headers_are_mapped_by_an_option_or_by_the_terminal_file(tmp_path):
    text = three().replace("flight,date,std,seats", "Flug,Tag,Abflug,Sitze")
    columns = {"flight": "Flug", "date": "Tag", "std": "Abflug", "seats": "Sitze"}
    assert (
        read(tmp_path, text, columns=columns)
        == read(tmp_path, text, terminal=small(columns=columns))
        == THREE
    )
    assert "'Abflug' as std" in str(ts.check(ts.load_study(tmp_path)))
    with pytest.raises(ts.InputError, match="'Abflug' is no column that is read"):
        load(tmp_path, text, columns={"Abflug": "std"})
