import pytest

from calibration.errors import InputError
from terminal_sim.domain.shifts import Shift
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.store import Profiles
from terminal_sim.io.shifts import read_shifts


@pytest.mark.parametrize(
    "text",
    [
        "length_h,break_min,cost_per_h\n7.5,30,21.5\n4,0,24\n",
        "Shifts for 2026\n\nName;Length (h);Break (min);Cost per hour\nFull;7,5;30;21,50\nPart;4;;24\n",
        "Hours,Break,Hourly rate\n7:30,0:30,21.5\n04:00,00:00,24\n4,0,24\n",
        "Name,Hours,Break,Hourly rate\n,7.5,30,21.5\nPart time\nShort,4,0,24\nTotal,11.5,30,\n",
    ],
)
def test_shifts_are_read_as_people_write_them(tmp_path, text):
    (tmp_path / "shifts.csv").write_text(text)
    shifts, _ = read_shifts(tmp_path / "shifts.csv", Importer(Profiles()))
    assert shifts == [Shift(450, 30, 21.5), Shift(240, 0, 24)]


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (",30,32", "no length. Give its hours"),
        (",,32", "no length. Give its hours"),
        (",0:30,", "no length. Give its hours"),
        ("-,30,32", "no length. Give its hours"),
        ("6,,", "no cost. Give what a paid hour costs"),
    ],
)
def test_an_incomplete_shift_is_an_error_and_is_not_skipped(tmp_path, row, fault):
    (tmp_path / "shifts.csv").write_text(f"length_h,break_min,cost_per_h\n8,30,32\n{row}\n4,0,36\n")
    with pytest.raises(InputError, match=f"shifts.csv, row 3.*the shift has {fault}"):
        read_shifts(tmp_path / "shifts.csv", Importer(Profiles()))
