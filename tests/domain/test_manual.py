"""The terminal and the schedule that the page on passengers shows."""

import re
from pathlib import Path

import terminal_sim as ts

PAGE = (Path(__file__).parents[2] / "docs/passengers.md").read_text()


def test_the_manuals_hub_runs_with_all_three_journeys(tmp_path):
    for name, language in (("terminal.yaml", "yaml"), ("flights.csv", "csv")):
        [text] = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
        (tmp_path / name).write_text(text)
    totals = ts.run(ts.load_study(tmp_path)).totals
    assert (totals["connecting"], totals["missed_connections"], totals["inside"]) == (30, 0, 0)
    assert min(totals["departing"], totals["arriving"]) > 100
    assert totals["immigration_rejected"] > 0
