"""An option that a message offers works when it is pasted into a shell, and the user's text stays text."""

import re
import subprocess
import sys

import pytest
import xlsxwriter
from builders import FLIGHTS, write_study

from terminal_sim.cli.main import main

NAMES = ["Lane $2 $(touch ran)", "it's `touch ran`", 'a "b"\\', "-x; y", "two\nlines", "*"]
COUNTS = "time,area,throughput\n2026-03-14 06:00,North,61\n2026-03-14 07:00,North,39\n"


@pytest.fixture
def check(monkeypatch, capsys, tmp_path):
    """Runs `check` with the arguments that a real shell makes of a text. Returns its status and messages."""
    monkeypatch.chdir(tmp_path)

    def call(text):
        shell = subprocess.run(["sh", "-c", f"printf '%s\\0' {text}"], capture_output=True, check=True)
        arguments = shell.stdout.decode().split("\0")[:-1]
        monkeypatch.setattr(sys, "argv", ["terminal-sim", "check", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        assert not (tmp_path / "ran").exists()
        return stop.value.code, "".join(capsys.readouterr())

    return call


def cell(text):
    return '"' + text.replace('"', '""') + '"'


@pytest.mark.parametrize("name", NAMES)
def test_an_unknown_sensor_is_skipped_by_the_offered_option(check, tmp_path, name):
    write_study(tmp_path / "study")
    (tmp_path / "counts.csv").write_text(f"{COUNTS}2026-03-14 06:00,{cell(name)},5\n")
    status, message = check("study --observed counts.csv")
    assert status == 2
    status, message = check("study --observed counts.csv " + re.search(r"(--skip .*)\.\n", message)[1])
    assert (status, "values: 2," in message) == (0, True)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("offer", "flights"), [(r"(--column status=.*?')\. ", 1), (r"(--skip .*)\.\n", 2)])
def test_an_unread_column_is_read_or_skipped_by_the_offered_options(check, tmp_path, name, offer, flights):
    rows = f"flight,std,seats,{cell(name)}\nXA 1,2026-03-14 08:00,150,\nXA 2,2026-03-14 09:00,150,Cancelled\n"
    write_study(tmp_path / "study", flights=rows)
    status, message = check("study")
    assert status == 2
    status, message = check("study " + re.search(offer, message)[1])
    assert (status, f"Flights: {flights}," in message) == (0, True)


def test_a_sheet_is_chosen_by_the_offered_name(check, tmp_path):
    write_study(tmp_path / "study")
    with xlsxwriter.Workbook(tmp_path / "my week.xlsx") as book:
        for name in ("It's $(touch ran)", "Other"):
            sheet = book.add_worksheet(name)
            for row, line in enumerate(FLIGHTS.splitlines()):
                sheet.write_row(row, 0, line.split(","))
    status, message = check("study --flights 'my week.xlsx'")
    assert status == 2
    status, message = check("study --flights " + re.search(r"as in (.*)\.\n", message)[1])
    assert (status, "Flights: 2," in message) == (0, True)
