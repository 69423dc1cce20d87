"""Files become rows of text, which hold what the user sees."""

import shutil
from datetime import datetime
from pathlib import Path

import pytest
import xlsxwriter

from calibration.errors import InputError
from terminal_sim.io.tabular import workbooks
from terminal_sim.io.tabular.sheets import MergedNumber, read_sheets

WORKBOOKS = Path(__file__).parent / "workbooks"


def lines_of(folder, data, name="table.csv", **options):
    (folder / name).write_bytes(data)
    [sheet] = read_sheets(folder / name, **options)
    return sheet.lines


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1252") for name in ("Kontrolle Süd", "Sûreté Côté", "Contrôle départ", "Säkerhet Öst")),
        *(("Sûreté Côté", encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")),
        ("国内安检通道", "gb18030"),
        ("国内安检通道", "utf-8"),
    ],
)
@pytest.mark.parametrize("is_header", [True, False])
def test_a_name_keeps_its_letters_in_each_usual_encoding(tmp_path, name, encoding, is_header):
    rows = [["time", name if is_header else "area", "Fast track"]]
    rows += [[f"16.03.2026 {hour:02}:00", "135" if is_header else name, "5"] for hour in range(24)]
    text = "".join(";".join(row) + "\r\n" for row in rows)
    assert lines_of(tmp_path, text.encode(encoding)) == rows


def test_a_table_full_of_dashes_is_text(tmp_path):
    text = "time,A,B,C,D,E,F\r\n" + "2026-03-16 00:00,–,–,–,–,–,–\r\n" * 96
    assert lines_of(tmp_path, text.encode("cp1252"))[-1][1:] == ["–"] * 6


def test_a_stated_encoding_is_obeyed(tmp_path):
    data = "area,count\nKontrola Łódź,5\n".encode("cp1250")
    assert lines_of(tmp_path, data, encoding="cp1250")[1][0] == "Kontrola Łódź"
    assert lines_of(tmp_path, "time,area\n".encode("utf-8-sig"), encoding="utf-8") == [["time", "area"]]
    with pytest.raises(InputError, match="not a text file in utf-8"):
        lines_of(tmp_path, data, encoding="utf-8")


def test_a_line_that_names_the_separator_is_obeyed_and_keeps_the_rows_numbers(tmp_path):
    assert lines_of(tmp_path, b'sep=;\r\na;b\r\n1,5;="0610"\r\n') == [[], ["a", "b"], ["1,5", "0610"]]


@pytest.mark.parametrize(
    ("data", "last"),
    [
        (b"aircraft,seats\nA320|320|32A,180\nA321|321,220\n", ["A321|321", "220"]),
        (b"time;wait\n06:00;1\n07:00;2,5\n", ["07:00", "2,5"]),
        (b"Waits, March\ntime;Wait, min;area\n06:00;1,5;North\n07:00;2,5;North\n", ["07:00", "2,5", "North"]),
    ],
)
def test_a_mark_inside_the_cells_is_not_taken_for_the_separator(tmp_path, data, last):
    assert lines_of(tmp_path, data)[-1] == last


def test_a_file_is_known_by_its_bytes_and_not_by_its_name(tmp_path):
    assert lines_of(tmp_path, b"a\tb\n1\t2\n", "export.xls") == [["a", "b"], ["1", "2"]]
    shutil.copy(WORKBOOKS / "hidden.xls", tmp_path / "export.csv")
    assert read_sheets(tmp_path / "export.csv")[0].name == "Flights"
    with pytest.raises(InputError, match="is a web page"):
        lines_of(tmp_path, b"<html><table><tr><td>a</td></tr></table></html>", "export.xls")


@pytest.mark.parametrize("stray", [None, "AE1048576"])
@pytest.mark.parametrize("date_1904", [False, True])
def test_a_cell_is_written_in_a_way_that_has_one_reading(tmp_path, stray, date_1904):
    cells = [
        (1 + 20 / 1440, "hh:mm", "24:20:00"),
        (1, "hh:mm", "24:00:00"),
        (4.5 / 1440, "mm:ss", "00:04:30"),
        (-0.01, "[h]:mm", "-00:14:24"),
        (1.5, "[h]:mm", "36:00:00"),
        (datetime(2026, 3, 14, 6, 9, 59, 900_000), "dd/mm/yy hh:mm", "2026-03-14 06:10:00"),
        (datetime(9999, 12, 31, 23, 59, 59, 997_000), "yyyy-mm-dd hh:mm", "9999-12-31"),
        (1.234, "0.000", "1.2340"),
        (0.85, "0%", "0.85"),
        (180, "0.0", "180"),
        (1, "0", "1"),
        (True, "General", "True"),
    ]
    with xlsxwriter.Workbook(tmp_path / "cells.xlsx", {"date_1904": date_1904}) as book:
        sheet = book.add_worksheet()
        for column, (value, number_format, _) in enumerate(cells):
            sheet.write(0, column, value, book.add_format({"num_format": number_format}))
        if stray:
            sheet.write(stray, "x")
    assert read_sheets(tmp_path / "cells.xlsx")[0].lines[0][: len(cells)] == [text for *_, text in cells]


@pytest.mark.parametrize("number", [1e8, 1e12, -1e12, 1e300])
@pytest.mark.parametrize("number_format", ["[h]:mm", "yyyy-mm-dd"])
def test_a_cell_that_no_calendar_holds_spares_the_others(tmp_path, number, number_format):
    with xlsxwriter.Workbook(tmp_path / "huge.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["XA 1", 180])
        sheet.write(0, 2, number, book.add_format({"num_format": number_format}))
    assert read_sheets(tmp_path / "huge.xlsx")[0].lines[0][:2] == ["XA 1", "180"]


@pytest.mark.parametrize("cell", ["AE1048576", "XFD1048576"])
def test_a_stray_cell_costs_no_more_than_any_other(tmp_path, monkeypatch, cell):
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["flight", "seats"])
        sheet.write(cell, "x")
    monkeypatch.delattr(workbooks.CalamineWorkbook, "get_sheet_by_name")  # which would take a gigabyte
    lines = read_sheets(tmp_path / "stray.xlsx")[0].lines
    assert (lines[0], lines[1_048_575]) == (["flight", "seats", ""], ["", "", "x"])
    assert sum(map(len, lines)) == 6


@pytest.mark.parametrize("name", ["stray.xls", "stray.ods"])
def test_a_stray_cell_in_another_format_is_refused_before_it_takes_the_memory(monkeypatch, name):
    monkeypatch.delattr(workbooks, "CalamineWorkbook")
    with pytest.raises(InputError, match="has a stray cell far from its table"):
        read_sheets(WORKBOOKS / name)


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods"])
def test_hidden_rows_are_left_out_and_a_merged_date_holds_for_its_rows(tmp_path, suffix):
    rows = [
        ["date", "flight", "seats", "remark"],
        ["2026-03-14", "A", "100", "x"],
        ["2026-03-14", "B", "110", "y"],
        ["2026-03-15", "C", "120", "z"],
        ["2026-03-15", "D", "130", "w"],
    ]
    path = WORKBOOKS / f"hidden{suffix}"
    if suffix == ".xlsx":
        path = tmp_path / path.name
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            sheet.merge_range("A2:A3", "2026-03-14")
            sheet.set_row(3, options={"hidden": True})
            sheet.set_column("D:D", options={"hidden": True})
    [sheet] = read_sheets(path)
    assert sheet.lines == [*rows[:3], [], rows[4]]
    assert (sheet.hidden_rows, sheet.hidden_columns) == ([4], [3])
    assert read_sheets(path, with_hidden_rows=True)[0].lines == rows


def test_a_merged_number_is_marked_where_it_is_repeated_and_a_title_stays_one_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "merged.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:B1", "Title")
        sheet.write_column("A2", ["XA 1", "XB 2"])
        sheet.merge_range("B2:B3", 180)
    lines = read_sheets(tmp_path / "merged.xlsx")[0].lines
    assert lines == [["Title", ""], ["XA 1", "180"], ["XB 2", "180"]]
    assert [isinstance(line[1], MergedNumber) for line in lines] == [False, False, True]
