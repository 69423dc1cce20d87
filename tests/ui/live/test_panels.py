"""What stands beside the live plan, without a browser."""

import re

from builders import small, study_of

import terminal_sim as ts
from terminal_sim.ui.live import panels


def cells(model, stage):
    [row] = re.findall(rf'<tr data-stage="{stage}">(.*?)</tr>', panels.totals(model), re.DOTALL)
    return re.findall(r"<td.*?>(.*?)</td>", row)[1:]


def test_a_stage_without_waits_says_nobody_yet_and_at_the_end_unused(tmp_path):
    terminal = small()
    terminal["passenger_types"][0]["stages"] = ["security", "boarding"]
    model = ts.TerminalModel(study_of(tmp_path, terminal))
    assert cells(model, "check-in") == cells(model, "security") == ["nobody yet"]
    while model.running:
        model.run_for(60)
    assert cells(model, "check-in") == ["unused"]
    assert cells(model, "security")[0] == f"{model.totals()['security_wait_min']:.1f}" != "nan"
