"""Progress in a log and in a terminal."""

import sys

from terminal_sim.cli.progress import ProgressLog, progress_bars


def test_ten_hours_take_a_few_lines_which_say_the_time_left(capsys):
    seconds = iter([0, *range(36_001)])
    log = ProgressLog(lambda: next(seconds))
    for done in range(36_001):
        log("Learning", done, 36_000)
    lines = capsys.readouterr().err.splitlines()
    assert lines[:2] == ["Learning: 0 of 36,000", "Learning: 15 of 36,000, about 10.0 h left"]
    assert 20 < len(lines) < 30


def test_a_terminal_gets_a_bar_with_the_time_left(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress_bars() as progress:
        progress("Simulating [fog]", 1, 4)
    shown = capsys.readouterr().err
    assert "Simulating [fog]" in shown and "1/4" in shown and "left" in shown
