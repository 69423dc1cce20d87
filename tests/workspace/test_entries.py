"""A typed entry has one meaning, or is refused."""

import pytest

from calibration.errors import InputError
from terminal_sim.workspace import entries
from terminal_sim.workspace.names import free_path, safe_name


@pytest.mark.parametrize(
    ("typed", "value"),
    [("2.5", 2.5), (" 2,5 ", 2.5), ("0,125", 0.125), ("-3", -3), ("1500", 1500), (".5", 0.5)],
)
def test_a_number_may_have_a_point_or_a_comma(typed, value):
    assert entries.number(typed) == value


@pytest.mark.parametrize("typed", ["", "x", "1,500", "1.500", "1e3", "nan", "inf", "1_0", "3 min", "9" * 400])
def test_what_is_not_plainly_one_number_is_refused(typed):
    for parse in (entries.number, entries.whole, entries.percent):
        with pytest.raises(InputError):
            parse(typed)


def test_the_remedy_for_an_unclear_number_works():
    with pytest.raises(InputError, match="Write 1500, or 1,5000 for decimals"):
        entries.number("1,500")
    assert entries.number("1,5000") == 1.5


def test_a_percentage_needs_no_sign_also_when_it_is_small():
    assert [entries.percent(typed) for typed in ("90%", "90", "1", "0.5")] == [0.9, 0.9, 0.01, 0.005]


@pytest.mark.parametrize("typed", ["03/04/2026", "2026-02-30", ""])
def test_a_date_that_could_be_misread_is_refused(typed):
    with pytest.raises(InputError, match="like 2026-03-14"):
        entries.day(typed)


def test_a_name_that_windows_takes_for_a_device_gets_a_number_before_its_first_point():
    names = [safe_name(typed) for typed in ("nul", "Con.may.csv", "console.csv")]
    assert names == ["nul-1", "Con-1.may.csv", "console.csv"]


def test_a_new_file_never_takes_an_old_name_in_any_letter_case(tmp_path):
    for name in ("export.csv", "Export.csv", "export.csv"):
        free_path(tmp_path, name).touch()
    assert {path.name for path in tmp_path.iterdir()} == {"export.csv", "Export-2.csv", "export-3.csv"}


@pytest.mark.parametrize("typed", ["../up.csv", "..", "a\\b.csv", ".hidden", "a.xlsx#b", "é" * 400, " "])
def test_any_name_becomes_one_visible_file_in_the_folder(tmp_path, typed):
    (tmp_path / safe_name(typed)).touch()
    [made] = tmp_path.iterdir()
    assert not made.name.startswith(".") and "#" not in made.name
