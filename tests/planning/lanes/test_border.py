"""Plans for booths, e-gates and customs."""

import numpy as np
import pytest
from builders import study_of
from junction import ARRIVALS, border

import terminal_sim as ts
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.planning.lanes import integer_program
from terminal_sim.planning.lanes.days import Days
from terminal_sim.planning.lanes.rules import Need
from terminal_sim.planning.lanes.survey import survey
from terminal_sim.report.findings import findings

BOOTHS, E_GATES = 0, 1


def surveyed(folder, terminal, flights=ARRIVALS):
    """Returns the pool of the booths and e-gates."""
    study = study_of(folder, terminal, flights)
    days = Days(study, preferences_for(study, None, None), [BOOTHS, E_GATES], False, 0, 1)
    [pool] = survey(days, lambda *_: None).pools
    return pool


def test_a_plan_for_a_border_holds_on_other_days_and_lets_everyone_out(tmp_path):
    terminal = border()
    terminal["facilities"][BOOTHS] |= {"servers": 16, "pace": {"elasticity": 0.5, "at_servers": 8}}
    plan = ts.plan(study_of(tmp_path, terminal, ARRIVALS), replications=20, interval_min=60)
    assert plan.is_met
    assert list(plan.servers.index) == ["Booths", "E-gates", "Customs"]
    assert plan.servers.loc["Booths"].max() < 8

    out = ts.save(plan, tmp_path / "plan")
    again = ts.run(ts.load_study(tmp_path, openings=out / "openings.csv"), replications=40, seed=99).totals
    assert again["runs_on_target"] >= 0.8
    assert again["exited"] == 420
    said = " ".join(findings(plan))
    assert f"It takes {again['immigration_server_hours']:g} booth-hours" in said
    assert "half as many still do 71% of the work at Booths" in said
    assert "miss their flight" not in said + (out / "report.html").read_text()
    less, usual, more = plan.sensitivity.immigration_wait_min
    assert less > usual > more


@pytest.mark.parametrize(
    "booths",
    [
        {},
        {"pace": {"by_hour": [1.5] * 24}},
        {"pace": {"elasticity": 0.5, "at_servers": 2}},
    ],
    ids=["plain", "hourly", "elastic"],
)
def test_work_counts_members_groups_and_rejections_whatever_the_pace(tmp_path, booths):
    """420 people come. Those at a booth count twice, and a tenth of the e-gates' users come there too."""
    terminal = border(traits={"passport": {"citizen": 1, "visitor": 0}})
    terminal["facilities"][BOOTHS] |= {"service_factor": {"citizen": 2}, **booths}
    pool = surveyed(tmp_path, terminal)
    at_booths, at_e_gates = (pool.work[(row,)].sum(axis=1).mean() for row in (BOOTHS, E_GATES))
    assert at_booths == pytest.approx(2 * (420 - 0.9 * at_e_gates), rel=0.03)
    assert pool.users.sum() == pytest.approx(420 + 0.1 * at_e_gates, rel=0.02)
    assert pool.priority_work[(BOOTHS,)] == pytest.approx(pool.work[(BOOTHS,)])
    assert (pool.came[(BOOTHS,)] == pool.came[BOOTHS, E_GATES]).all()  # anyone may be rejected


def test_the_program_counts_capacity_that_grows_with_the_square_root_of_the_servers():
    needs = [
        Need(slot, np.ones((1, 1)), least, is_of_capacity=True) for slot, least in enumerate([1, 2, 2.9])
    ]
    curve = [(servers, servers**0.5) for servers in range(17)]
    task = integer_program.Task(
        needs, np.full((1, 3), 16), np.ones((1, 3)), [np.array([0])], np.empty(0), {0: curve}
    )
    assert integer_program.solve([task], 1, [])[0].tolist() == [[1, 4, 9]]
