"""The shapes of real exports, with invented values. Each is read as CSV and as a workbook."""

import csv
import re
from datetime import date, datetime, time
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

import terminal_sim as ts

SAMPLES = Path(__file__).parent / "samples"
FLIGHTS = [("XA 101", "2026-03-14 06:10"), ("XA 205", "2026-03-14 13:45"), ("XB 77", "2026-03-14 23:55")]


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy hh:mm"}) as book:
        clock = book.add_format({"num_format": "hh:mm"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    sheet.write(row, column, cell, clock if isinstance(cell, time) else None)
    return path


def as_typed(cell):
    """What a spreadsheet makes of a cell."""
    for pattern, kind in (
        (r"\d+(\.\d+)?", float),
        (r"\d{4}-\d\d-\d\d( \d\d:\d\d)?", datetime.fromisoformat),
        (r"\d\d?:\d\d(:\d\d)?", lambda text: time(*map(int, text.split(":")))),
    ):
        if re.fullmatch(pattern, cell):
            return kind(cell)
    return cell


@pytest.fixture(params=["csv", "xlsx"])
def sample(request, tmp_path):
    def path(name):
        if request.param == "csv":
            return SAMPLES / f"{name}.csv"
        text = (SAMPLES / f"{name}.csv").read_text()
        rows = csv.reader(text.splitlines(), delimiter=";" if ";" in text else ",")
        return write_workbook(tmp_path / f"{name}.xlsx", Sheet1=[map(as_typed, row) for row in rows])

    return path


def departures(study):
    return [(flight.name, f"{flight.scheduled:%Y-%m-%d %H:%M}") for flight in study.flights]


@pytest.mark.parametrize("name", ["clean", "excel-export", "on-time-table"])
def test_three_flights_with_450_seats(sample, name):
    study = ts.load_study("shuangliu", flights=sample(f"flights-{name}"))
    assert departures(study) == FLIGHTS
    assert [flight.seats for flight in study.flights] == [180, 150, 120]


def test_a_board_needs_its_date_and_takes_seats_from_the_editable_table(sample, tmp_path):
    board = sample("flights-departure-board")
    with pytest.raises(ts.InputError, match=r"the flights have no date\. Pass `first_day`"):
        ts.load_study("shuangliu", flights=board)
    study = ts.load_study("shuangliu", flights=board, first_day="2026-03-14")
    assert departures(study) == FLIGHTS
    assert all(
        words in str(ts.check(study)) for words in ("seats are assumed", "as cargo: row 3", "a note: row 6")
    )

    folder = ts.init(tmp_path / "mine")
    (folder / "aircraft.csv").write_text("aircraft,seats\nA320,1\n737-700,2\nE195,3\n")
    assert [f.seats for f in ts.load_study(folder, flights=board, first_day="2026-03-14").flights] == [
        1,
        2,
        3,
    ]


def test_an_ambiguous_date_is_refused_with_the_way_out(sample):
    with pytest.raises(ts.InputError, match=r"'03/04/2026' can be read two ways\. Pass date_order="):
        ts.load_study("shuangliu", flights=sample("flights-ambiguous-date"))


@pytest.mark.parametrize("name", ["clean", "wide", "matrix", "hour-ranges"])
def test_two_lanes_with_a_zero_and_a_gap(sample, shuangliu, name):
    counts = ts.read_counts(sample(f"counts-{name}"), shuangliu, measure="throughput")
    assert (counts.areas, counts.bins.starts[0], counts.bins.step_s) == (
        ("Q15", "Q16"),
        datetime(2026, 3, 14, 6),
        3600,
    )
    np.testing.assert_equal(counts.values, [[410, 0, 295], [380, np.nan, 310]])


def test_one_sensor_needs_its_area_and_column(sample, shuangliu):
    path = sample("counts-one-sensor")
    with pytest.raises(ts.InputError, match=r"(?s)2 questions.*Pass `area`.*'throughput': 'Forward counter'"):
        ts.read_counts(path, shuangliu, measure="throughput")
    study = ts.load_study("shuangliu", columns={"throughput": "Forward counter"})
    counts = ts.read_counts(path, study, area="q15")
    assert (counts.areas, counts.values.tolist()) == (("Q15",), [[410, 0, 295]])


def test_a_workbooks_sheet_is_found_by_its_header_or_named(tmp_path):
    def schedule(name):
        return [["Flight", "Date", "STD", "Seats"], [name, date(2026, 3, 14), time(6, 10), 180]]

    path = write_workbook(tmp_path / "week.xlsx", Notes=[["Draft"]], Summer=schedule("XA 1"))
    assert departures(ts.load_study("shuangliu", flights=path)) == [("XA 1", "2026-03-14 06:10")]
    write_workbook(path, Summer=schedule("XA 1"), Winter=schedule("XA 2"))
    with pytest.raises(ts.InputError, match="the sheets Summer, Winter would all do"):
        ts.load_study("shuangliu", flights=path)
    assert ts.load_study("shuangliu", flights=f"{path}#winter").flights[0].name == "XA 2"
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(ts.InputError, match="is damaged"):
        ts.load_study("shuangliu", flights=path)
