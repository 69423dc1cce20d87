"""A schedule in a workbook gives the flights that the user sees, or a question."""

import pytest
import xlsxwriter
from builders import write_study

import terminal_sim as ts

ROWS = [
    ["flight", "std", "seats"],
    ["XA 1", "2026-03-14 08:00", 100],
    ["XA 2", "2026-03-14 09:00", 110],
    ["XA 3", "2026-03-14 10:00", 120],
]
HIDDEN = {"hidden": True}


@pytest.fixture
def load(tmp_path):
    """Loads the schedule after a change to its sheet, and with some lines in its profile."""

    def load(change, profile=""):
        with xlsxwriter.Workbook(tmp_path / "week.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(ROWS):
                sheet.write_row(number, 0, row)
            change(sheet)
        (write_study(tmp_path) / "profiles").mkdir(exist_ok=True)
        (tmp_path / "profiles" / "flights.yaml").write_text(profile)
        return ts.load_study(tmp_path, flights=tmp_path / "week.xlsx")

    return load


def seats(study):
    return [flight.seats for flight in study.flights]


def test_a_filtered_row_is_left_out_unless_the_profile_reads_it(load):
    def hide(sheet):
        sheet.set_row(2, options=HIDDEN)

    assert seats(load(hide)) == [100, 120]
    assert "hidden rows" in load(hide).notices[0]
    assert seats(load(hide, "hidden_rows: read")) == [100, 110, 120]


def test_a_hidden_column_that_would_be_read_is_a_question(load):
    def hide(sheet):
        sheet.write_column("D1", ["cancelled", "no", "yes", "no"])
        sheet.set_column("D:D", options=HIDDEN)

    with pytest.raises(ts.InputError, match="would be read, but are hidden: cancelled"):
        load(hide)
    assert seats(load(hide, "hidden_columns: read")) == [100, 120]
    assert seats(load(hide, "hidden_columns: skip")) == [100, 110, 120]


def test_a_hidden_column_gives_way_to_a_visible_one_of_its_name(load):
    def replace(sheet):
        sheet.write_column("D1", ["Seats", 1, 2, 3])
        sheet.set_column("C:C", options=HIDDEN)

    assert seats(load(replace)) == [1, 2, 3]


def test_a_number_in_a_merged_cell_is_a_question_only_where_it_is_used(load):
    def merge(sheet):
        sheet.merge_range("C2:C3", 100)

    def merge_unread(sheet):
        sheet.write("D1", "Crew")
        sheet.merge_range("D2:D3", 6)

    with pytest.raises(ts.InputError, match="row 3: seats 100 stands in a merged cell"):
        load(merge)
    assert seats(load(merge, "merged_numbers: each")) == [100, 100, 120]
    assert sum(seats(load(merge, "merged_numbers: once"))) == 220
    assert seats(load(merge_unread)) == [100, 110, 120]
