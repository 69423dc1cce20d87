"""Dates, times, weekdays, numbers and durations, as people and their systems write them."""

import csv
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from calibration.errors import InputError
from terminal_sim.io.profiles.importer import Importer, Profiles
from terminal_sim.io.profiles.profile import Profile
from terminal_sim.io.profiles.words import Words
from terminal_sim.io.tabular.cells import durations, numbers
from terminal_sim.io.tabular.dates import is_open_end, read_dates, with_date
from terminal_sim.io.tabular.reading import read_table
from terminal_sim.io.tabular.times import dates_of, localised, read_times
from terminal_sim.io.tabular.weekdays import weekdays_of, with_marked_weekdays

WORDS = Words({name: [name] for name in ("name", "date", "year", "month", "day")} | {"x": ["x", "x (h:mm)"]})
BERLIN = ZoneInfo("Europe/Berlin")


@pytest.fixture
def read(tmp_path):
    """Saves rows, and passes their table to a reader. Keywords are lines of the profile."""

    def read(reader, rows, *, workbook=False, number_format="General", **profile):
        path = tmp_path / ("table.xlsx" if workbook else "table.csv")
        if workbook:
            with xlsxwriter.Workbook(path) as book:
                sheet = book.add_worksheet()
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row, book.add_format({"num_format": number_format}))
        else:
            with path.open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file, delimiter=";").writerows(rows)
        with Importer(Profiles(Profile(**profile))) as importer:
            return reader(read_table(path, WORDS, importer))

    return read


def column(*cells, header="x"):
    return [["name", header], *(["A", cell] for cell in cells)]


def on_14_march(*cells):
    return [["date", "x"], *(["2026-03-14", cell] for cell in cells)]


def as_dates(table):
    return read_dates(table, table.cells("x"))


def as_times(table, **options):
    times = read_times(table, "x", **options)
    local = [localised(day, time, BERLIN) for day, time in zip(dates_of(table, times), times, strict=True)]
    return [f"{time:%d %H:%M:%S}".removesuffix(":00") for time in local]


def as_intervals(table):
    times = read_times(table, "x", bare_hours=True)
    return [
        (time.clock / timedelta(hours=1), time.length and time.length / timedelta(hours=1)) for time in times
    ]


def as_weekdays(table):
    return ["".join(map(str, sorted(days))) for days in weekdays_of(table, "x")]


def as_numbers(table):
    return numbers(table, "x", -1e7, 1e7)


def as_durations(table):
    return durations(table, "x", 0, 1e4)


def key_asked(read, *args, **kwargs):
    with pytest.raises(InputError) as raised:
        read(*args, **kwargs)
    [question] = raised.value.questions
    return question.key


@pytest.mark.parametrize(
    "cell",
    [
        *("2026-03-14", "2026/3/14", "2026.03.14", "20260314", "20260314.0", "2026年3月14日", "2026. 3. 14."),
        *("14.03.2026", "14. 3. 2026", "14/03/26", "3/14/2026", "14032026", "46095", "46095.5"),
        *("14MAR26", "14mar2026", "14-Mar-26", "March 14, 2026", "2026-Mar-14", "Saturday, 14th March 2026"),
        *("14. März 2026", "14. Mrz 26", "sam. 14 mars 2026", "14 de marzo de 2026", "14 maart 2026"),
        *("Sat 14/03/2026", "Sa, 14.03.2026", "2026-03-14 (Sat)", "Mar 14 2026"),
    ],
)
def test_a_date_is_read_in_any_usual_spelling(read, cell):
    assert read(as_dates, column(cell)) == [date(2026, 3, 14)]


@pytest.mark.parametrize(
    "cell",
    [
        "14 March",
        "March 2026",
        "Mar 06:10",
        "2026111",
        "140326",
        "30.02.2026",
        "14 jui 2026",
        "week 14 March 26",
        "12345",
    ],
)
def test_what_is_no_whole_date_is_refused(read, cell):
    with pytest.raises(InputError, match=f"row 2: '{cell}' is not a date"):
        read(as_dates, column(cell))


def test_the_order_of_day_and_month_is_asked_unless_a_date_shows_it(read):
    assert key_asked(read, as_dates, column("03/04/2026")) == ("date_order",)
    assert read(as_dates, column("03/04/2026"), date_order="month-first") == [date(2026, 3, 4)]
    assert read(as_dates, column("03.04.2026", "03.14.2026"))[0] == date(2026, 3, 4)
    assert read(as_dates, column("03.04.2026")) == [date(2026, 4, 3)]


def test_dates_that_a_spreadsheet_has_half_converted_are_refused(read):
    options = {"workbook": True, "number_format": "m/d/yy"}
    with pytest.raises(InputError, match="row 2: the spreadsheet seems to have swapped"):
        read(as_dates, column(date(2026, 11, 3), date(2026, 12, 3), "13/03/2026"), **options)
    assert read(as_dates, column(date(2026, 3, 12), "13/03/2026"), **options)[0] == date(2026, 3, 12)


def test_a_year_of_two_digits_in_its_own_column_stays_the_year(read):
    rows = [["year", "month", "day"], ["26", "3", "14"], ["2026", "March", "14"]]
    assert (
        read(lambda table: read_dates(table, with_date(table).cells("date")), rows) == [date(2026, 3, 14)] * 2
    )


def test_an_open_end_is_told_from_a_last_day_and_from_a_slip():
    assert all(
        map(is_open_end, ["", "00XXX00", "9999-12-31", "12/31/9999", "31.12.2999", "9999-12-31 23:59:59"])
    )
    assert not any(map(is_open_end, ["2027-03-27", "31DEC27", "2207-03-27", "soon"]))


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "06:10",
            "6:10 a.m.",
            "610",
            "0610",
            "610.0",
            "6h10",
            "06.10",
            "6.10 am",
            "06:10 Uhr",
            "0610L",
            "061000",
        ),
        *(
            "0510Z",
            "0510 UTC",
            "0510+0000",
            "0710+02:00",
            "07:10 GMT+2",
            "05:10Z",
        ),
        *("2026-03-14T06:10:00.250", "2026-03-14T05:10:00.123456789Z", "2026-03-14 07:10:00+02"),
        *("2026-03-14 07:10:00.5+02", "2026-03-14T06:10:00+01:00[Europe/Berlin]", "2026-03-14T00:10-05:00"),
        *("20260314T051000Z", "20260314 0610", "14MAR26 0610", "202603140610", "20260314061000"),
        *("14-MAR-26 06.10.00.000000 AM", "Sat, 14 Mar 2026 05:10:00 GMT", "March 14, 2026 at 6:10 AM"),
        *("06:10 14/03/2026", "14.03.2026, 06:10", "14.03.2026 06.10", "1899-12-30 06:10:00"),
        *("1773465000", "1773465000.25", "1773465000000", "0.256944444", "0,2569"),
    ],
)
def test_a_time_is_read_in_any_usual_spelling(read, cell):
    """Berlin is an hour ahead of UTC, and 05:10 UTC is 20,526 days and 18,600 seconds after 1970 began."""
    assert read(as_times, on_14_march(cell)) == ["14 06:10"]


@pytest.mark.parametrize(
    "cell",
    [
        "25:00",
        "06:60",
        "13:00 pm",
        "2575",
        "06:00/07:00",
        "ca. 06:10",
        "-06:10",
        "14 March 2026",
        "2026-03-14",
    ],
)
def test_what_is_no_time_is_refused(read, cell):
    with pytest.raises(InputError, match=r"row 2: '.*' is not a time of day"):
        read(as_times, on_14_march(cell))


@pytest.mark.parametrize(
    ("cells", "time_format", "times"),
    [
        (["25200", "34200"], "seconds", ["14 07:00", "14 09:30"]),
        (["25200", "34200"], "hhmmss", ["14 02:52", "14 03:42"]),
        (["420", "570"], "minutes", ["14 07:00", "14 09:30"]),
        (["7.25", "9.50"], "hours", ["14 07:15", "14 09:30"]),
        (["7.25", "9.5"], "hh.mm", ["14 07:25", "14 09:50"]),
        (["0.25", "0.5"], "days", ["14 06:00", "14 12:00"]),
        (["2026031406"], "yyyymmddhh", ["14 06:00"]),
    ],
)
def test_numbers_that_could_be_several_times_are_asked_about(read, cells, time_format, times):
    assert key_asked(read, as_times, on_14_march(*cells)) == ("time_format",)
    assert read(as_times, on_14_march(*cells), time_format=time_format) == times


def test_a_spreadsheets_day_numbers_give_date_and_time(read):
    assert read(as_times, column("46095.256944444", "46096")) == ["14 06:10", "15 00:00"]


def test_a_time_without_a_colon_may_have_got_a_thousands_mark(read):
    assert read(as_times, on_14_march("610", "1.000", "1,345")) == ["14 06:10", "14 10:00", "14 13:45"]


def test_a_workbooks_time_may_run_past_midnight(read):
    options = {"workbook": True, "number_format": "hh:mm"}
    assert read(as_times, on_14_march(1 + 20 / 1440), **options) == ["15 00:20"]
    assert read(as_times, on_14_march(0.25, 1, 1.25), **options) == ["14 06:00", "15 00:00", "15 06:00"]
    # A database gives every time of day the date 1900-01-01, which is day 1.
    assert read(as_times, on_14_march(1.125, 1.5), **options) == ["14 03:00", "14 12:00"]


def test_a_zones_abbreviation_after_the_times_is_asked_about(read):
    rows = column("2026-03-14 06:10:00 CET", "2026-04-14 06:10:00 CEST")
    assert key_asked(read, as_times, rows) == ("timezone",)
    assert read(as_times, rows, timezone="local") == ["14 06:10", "14 06:10"]
    assert read(as_times, column("2026-03-14 1:10 AM EDT"), timezone="America/New_York") == ["14 06:10"]


def test_the_profiles_time_zone_holds_for_times_without_an_offset(read):
    assert read(as_times, on_14_march("06:10", "06:10+01:00"), timezone="UTC") == ["14 07:10", "14 06:10"]


@pytest.mark.parametrize(
    "cell",
    [
        *("13:00 - 14:00", "13:00-13:59", "13:00 ~ 13:59", "13:00～14:00", "13:00 — 14:00", "13:00 to 14:00"),  # noqa: RUF001
        *("1300-1400", "13-14", "13.00 - 14.00 Uhr", "13h-14h", "1pm-2pm", "1-2 PM", "13:00:00 - 13:59:59"),
        *("2026-03-14 13:00-14:00", "2026-03-14 13:00 - 2026-03-14 14:00"),
    ],
)
def test_a_range_is_read_in_any_usual_spelling(read, cell):
    assert read(as_intervals, column(cell)) == [(13, 1)]


def test_a_range_may_span_noon_midnight_or_several_days(read):
    cells = (
        "11-12 PM",
        "22:00-06:00",
        "2026-03-14 06:00 - 2026-03-16 06:00",
        "2026-03-14 00:00 - 2026-03-15 23:59",
    )
    assert read(as_intervals, column(*cells)) == [(11, 1), (22, 8), (6, 48), (0, 48)]


def test_the_column_shows_whether_a_dash_begins_an_offset_or_else_it_is_asked(read):
    def dated(*clocks):
        return column(*(f"2026-03-14 {clock}" for clock in clocks))

    assert read(as_intervals, dated("06:00-07:00", "07:00-08:00")) == [(6, 1), (7, 1)]
    assert read(as_intervals, dated("06:00-07:00", "07:00-07:00")) == [(6, None), (7, None)]
    assert read(as_intervals, dated("06:00-12:00", "08:00-12:00", "12:00-18:00")) == [(6, 6), (8, 4), (12, 6)]
    assert read(as_times, on_14_march("0010-0500", "0945-0500")) == ["14 06:10", "14 15:45"]
    assert read(as_times, on_14_march("06:10-05:00")) == ["14 12:10"]
    assert key_asked(read, as_intervals, dated("06:00-07:00")) == ("time_after_dash",)
    assert read(as_intervals, dated("06:00-07:00"), time_after_dash="end") == [(6, 1)]


@pytest.mark.parametrize(
    ("days", "cells"),
    [
        (
            "135",
            [
                "1.3.5..",
                "135",
                "135.0",
                "1 3 5",
                "1-3-5",
                "1030500",
                "1010100",
                "x.x.x..",
                "YNYNYNN",
                "M-W-F--",
            ],
        ),
        ("135", ["Mon, Wed & Fri", "Mo/Mi/Fr", "lun, mer, ven", "-M-W-F-", "X2467"]),
        ("12345", ["Mon-Fri", "Monday to Friday", "Mo.-Fr.", "weekdays", "X67", "Daily except Sat, Sun"]),
        ("123457", ["1-5, 7", "Sun-Fri"]),
        ("3", ["0010000", "10000", "..3....", "..1....", "3"]),
        ("7", ["0000001", "0000007", "Sun"]),
        ("1", ["1", "1000000", "1......"]),
    ],
)
def test_weekdays_are_read_in_any_usual_spelling(read, days, cells):
    assert {cell: read(as_weekdays, column(cell))[0] for cell in cells} == dict.fromkeys(cells, days)


def test_a_mask_that_has_lost_its_zeros_is_read_by_its_column(read):
    assert read(as_weekdays, column(10000, 1, 1111100), workbook=True) == ["3", "7", "12345"]
    assert read(as_weekdays, column("0100000"), week_starts="sunday") == ["1"]


@pytest.mark.parametrize("cell", ["0,6", "0123456", "0000000", "8", "113", "Mon, Mon", "ma", "sometimes"])
def test_what_are_no_weekdays_is_refused(read, cell):
    with pytest.raises(InputError, match="are no weekdays"):
        read(as_weekdays, column(cell))


def test_two_days_with_a_dash_are_asked_about(read):
    assert key_asked(read, as_weekdays, column("1-5")) == ("values", "x", "1-5")
    assert read(as_weekdays, column("1-5"), values={"x": {"1-5": "12345"}}) == ["12345"]


def test_a_column_for_each_weekday_may_be_in_another_language(read):
    rows = [["name", "Mo", "Di", "Mi", "Do", "Fr", "Sa", "So"], ["A", "", "x", "", "x", "", "", "x"]]
    assert read(with_marked_weekdays, rows).cells("weekdays") == ["247"]


def test_a_number_is_read_by_its_own_marks_or_else_by_its_columns(read):
    cells = ("1 234", "1'234.5", "1,5", "1.5", "1.234,5", "1,234,567", "− 5", "85 %", "1,2E+03", "n/a")
    expected = [1234, 1234.5, 1.5, 1.5, 1234.5, 1234567, -5, 0.85, 1200, np.nan]
    np.testing.assert_equal(read(as_numbers, column(*cells)), expected)
    assert read(as_numbers, column("1.234", "0,5")) == [1234, 0.5]
    assert read(as_numbers, column("1.234", "0.5")) == [1.234, 0.5]
    assert read(as_numbers, column(1.234, "1.234", "0,5"), workbook=True) == [1.234, 1234, 0.5]
    with pytest.raises(InputError, match="'12 14' is not a number"):
        read(as_numbers, column("12 14"))


def test_a_number_that_could_be_a_thousand_times_larger_is_asked_about(read):
    assert key_asked(read, as_numbers, column("1.234", "980")) == ("decimal_mark",)
    assert key_asked(read, as_numbers, column("1.234", 0.5), workbook=True) == ("decimal_mark",)
    assert read(as_numbers, column("1.234"), decimal_mark="comma") == [1234]
    assert read(as_numbers, column("1.234"), decimal_mark="point") == [1.234]


@pytest.mark.parametrize(
    "cell",
    [
        "00:04:30",
        "0:04:30.0",
        "0 days 00:04:30",
        "4.5 min",
        "4,5 Min.",
        "4m 30s",
        "270 s",
        "PT4M30S",
        "0.075h",
    ],
)
def test_a_duration_that_carries_its_unit_is_in_minutes(read, cell):
    values, unit_is_certain = read(as_durations, column(cell, "0", "-"))
    np.testing.assert_allclose(values, [4.5, 0, np.nan])
    assert unit_is_certain


def test_a_workbooks_durations_are_certain_and_plain_numbers_are_not(read):
    waits = column(timedelta(seconds=270), timedelta(minutes=8))
    assert read(as_durations, waits, workbook=True, number_format="mm:ss") == ([4.5, 8], True)
    assert read(as_durations, column("270", "4,5")) == ([270, 4.5], False)
    delays = read(
        lambda table: durations(table, "x", -60, 2000, "h:mm"),
        column(-0.01, 1.25),
        workbook=True,
        number_format="[h]:mm",
    )
    assert delays.values == pytest.approx([-14.4, 1800])
    with pytest.raises(InputError, match="row 3: x '5' is not a duration"):
        read(as_durations, column("4 min", "5"))


def test_a_duration_with_one_colon_is_asked_about_unless_its_header_tells(read):
    assert key_asked(read, as_durations, column("4:30")) == ("duration_format",)
    assert read(as_durations, column("4:30"), duration_format="m:ss").values == [4.5]
    assert read(as_durations, column("4:30", header="x (h:mm)")).values == [270]
    typed = {"rows": column(datetime(1899, 12, 31, 4, 30).time()), "workbook": True, "number_format": "h:mm"}
    assert key_asked(read, as_durations, **typed) == ("duration_format",)
    assert read(as_durations, **typed, duration_format="m:ss").values == [4.5]


@pytest.mark.parametrize("reader", [as_dates, as_times, as_intervals, as_weekdays, as_numbers, as_durations])
def test_any_cell_is_read_or_else_refused_in_plain_words(read, reader):
    parts = [
        "0",
        "1",
        "06",
        "24",
        "2026",
        "9999",
        "46095",
        "1" * 19,
        "e999",
        "Mar",
        "Mon",
        "pm",
        "T",
        "Z",
        "h",
        "²",
        "٣",
    ]

    @given(
        st.lists(
            st.lists(st.sampled_from([*parts, *":-+., /"]), max_size=7).map("".join), min_size=1, max_size=2
        )
    )
    def check(cells):
        try:
            read(reader, on_14_march(*cells))
        except InputError as error:
            assert "table.csv" in str(error)
            assert not any(words in str(error) for words in ("literal", "unpack", "convert"))

    check()
