import pytest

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
    ],
)
def test_shifts_are_read_as_people_write_them(tmp_path, text):
    (tmp_path / "shifts.csv").write_text(text)
    shifts, _ = read_shifts(tmp_path / "shifts.csv", Importer(Profiles()))
    assert shifts == [Shift(450, 30, 21.5), Shift(240, 0, 24)]
