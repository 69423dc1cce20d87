"""Works at a checkpoint of two lanes, in weeks whose harm can be worked out by hand.

A flight's passengers all come at once. A lane takes 30 s, so 21 of them start within the target of 10 minutes
at one lane, and 42 at two. Closing a lane puts 21 more over the target if a flight has 42 passengers or more.
"""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from builders import checkpoint, study_of, write_study

import terminal_sim as ts
from terminal_sim.planning.works.calendar import Calendar, Phase
from terminal_sim.report.findings import findings, report_of

MONDAY = date(2026, 3, 2)
WEEKS = [MONDAY + timedelta(weeks=week) for week in range(4)]
ONE_LANE = {"resize": "Lanes", "servers": 1}


def schedule(seats_by_week=(60, 25, 40, 30)):
    days = [(MONDAY + timedelta(day), seats_by_week[day // 7]) for day in range(7 * len(seats_by_week))]
    return "flight,std,seats\n" + "".join(f"XA 1,{day} 10:00,{seats}\n" for day, seats in days)


def terminal():
    return checkpoint(servers=2, service_s=29.9)


def ranked(folder, changes=(ONE_LANE,), weeks=1, **options):
    study = study_of(folder, terminal(), schedule(), closure=list(changes))
    return ts.works(study, "closure", weeks, **{"replications": 2, "workers": 1} | options)


def by_start(answer):
    return answer.ranking.set_index("start")["passengers_over_target"].to_dict()


@pytest.fixture(scope="module")
def one_week(tmp_path_factory):
    return ranked(tmp_path_factory.mktemp("works"))


def test_the_harm_is_that_beyond_the_same_days_without_works(one_week):
    assert list(by_start(one_week).items()) == [
        (WEEKS[1], 7 * 4),
        (WEEKS[3], 7 * 9),
        (WEEKS[2], 7 * 19),
        (WEEKS[0], 7 * 21),
    ]
    assert one_week.days["over_target_without"].tolist() == [18] * 7 + [0] * 21
    assert one_week.days["replications"].tolist() == [2] * 7 + [10] * 21
    assert not one_week.as_good


def test_a_whatif_of_one_week_finds_the_same_harm(tmp_path):
    write_study(tmp_path, terminal(), schedule(), closure=[ONE_LANE])
    week = ts.load_study(tmp_path, first_day=str(WEEKS[2]), last_day=str(WEEKS[2] + timedelta(6)))
    figures = ts.whatif(week, "closure", replications=2, vary_capacity=False).figures("closure")
    assert -7 * 40 * figures.loc[("Lanes", "within_target"), "difference"] == pytest.approx(7 * 19)


def test_the_report_has_the_answer_first_and_a_relief_that_works(one_week):
    summary = report_of(one_week).summary
    assert summary.answer == (
        "The works hurt least if they start on Monday 9 March 2026, and then 28 more passengers wait too "
        "long or miss their flight, above all at Lanes from 08:00 to 09:00."
    )
    assert [own.value for own in summary.key_figures] == ["9 to 15 Mar", "28", "4", "0"]
    assert summary.key_figures[0].comparison == "clearly the best of 4 possible starts"
    assert one_week.long_waits.loc["Lanes", 8] == one_week.long_waits.sum(axis=None) == 28
    assert one_week.simulations.to_numpy().tolist() == [[28, 0, 4]] * 10
    _, worst_start, worst_day = summary.actions
    assert worst_start.startswith("Avoid a start on 2 March, the worst of the 4, with which 150 more")
    assert "open 1 more lane at Lanes from 07:00 to 09:00. That takes away 100%" in worst_day
    assert "takes 2 lane-hours" in summary.costs[0]
    assert "the next best start is 23 March, with which 63 more" in summary.would_change[0]
    relief = one_week.relief
    assert relief["measure"].tolist() == ["add", "pause"] * 3
    assert set(zip(relief["over_target_before"], relief["over_target_after"], strict=True)) == {(4, 0)}


def test_lanes_that_the_roster_leaves_shut_are_tried_first(tmp_path):
    hall = checkpoint(servers=3, service_s=29.9, open=[{"from": "05:00", "to": "12:00", "servers": 1}])
    study = study_of(tmp_path, hall, schedule([20]), slow=[{"service": "Lanes", "factor": 2}])
    answer = ts.works(study, "slow", 1, replications=2)
    assert by_start(answer) == {MONDAY: 7 * (20 - 11)}
    assert findings(answer)[0].startswith("The works can start only on Monday 2 March 2026, and then 63")
    summary = report_of(answer).summary
    assert "open every security lane that the works leave from 07:00 to 09:00" in summary.actions[-1]
    assert not summary.costs and not summary.would_change
    assert [place for place, _ in report_of(answer).picture().rows] == ["Lanes"]  # all days are alike


def test_blackout_days_bar_every_start_that_would_touch_them(tmp_path):
    assert by_start(ranked(tmp_path, weeks=2, blackout="2026-03-01..2026-03-02")) == {
        WEEKS[1]: 7 * 23,
        WEEKS[2]: 7 * 28,
    }


def test_two_phases_skip_the_busy_week_between_them(tmp_path):
    answer = ranked(tmp_path, weeks=2, phases=2)
    assert answer.phases.query("rank == 1")["start"].tolist() == [WEEKS[1], WEEKS[3]]
    assert by_start(answer) == {WEEKS[1]: 7 * 13, WEEKS[0]: 7 * 25, WEEKS[2]: 7 * 28}


def test_phases_keep_their_order_and_are_placed_as_a_full_search_would():
    harm = dict(zip("ab", np.random.default_rng(0).random((2, 30)), strict=True))
    season = [MONDAY + timedelta(day) for day in range(30)]
    calendar = Calendar(season, [Phase("a", 7), Phase("b", 4)], range(30), {season[10]})
    every = [
        (harm["a"][a : a + 7].sum() + harm["b"][b : b + 4].sum(), (a, b))
        for a in range(24)
        for b in range(a + 7, 27)
        if not (a <= 10 < a + 7 or b <= 10 < b + 4)
    ]
    assert calendar.placements(harm)[0] == min(every)[1]


@pytest.mark.parametrize(
    ("start", "end", "harm"),
    [
        ("07:00", "10:00", 7 * 4),
        ("12:00", "18:00", 0),
        ("2026-03-03 07:00", "2026-03-03 10:00", 7 * 4),
        ("2026-03-03 22:00", "2026-03-04 05:00", 0),
        ("2025-01-01 12:00", "2025-01-08 12:00", 7 * 4),
    ],
)
def test_a_window_recurs_daily_and_dates_are_left_out(tmp_path, start, end, harm):
    study = study_of(tmp_path, terminal(), schedule([25]), closure=[ONE_LANE | {"from": start, "to": end}])
    answer = ts.works(study, "closure", 1, replications=2)
    assert by_start(answer) == {MONDAY: harm}
    assert any("its dates are left out" in notice for notice in answer.notices) == ("-" in start)


def test_a_shut_checkpoint_loses_everyone_and_harmless_works_say_so(tmp_path):
    quiet = [ONE_LANE | {"from": "20:00", "to": "22:00"}]
    study = study_of(tmp_path, terminal(), schedule([25, 30]), shut=[{"close": "Lanes"}], quiet=quiet)
    shut = ts.works(study, "shut", 1, replications=2)
    assert shut.ranking.iloc[0].tolist() == [MONDAY, 7 * 25, 7 * 25]
    assert report_of(shut).summary.key_figures[-1].value == "180"  # 175, in the digits that it deserves
    harmless = report_of(ts.works(study, "quiet", 1, replications=2))
    assert harmless.summary.answer.startswith("The works do no harm")
    assert harmless.summary.actions == ("Do the works from 2 to 8 March 2026.",)
    assert harmless.picture() is None


def test_the_command_writes_its_files_for_two_scenarios_in_turn(command, tmp_path):
    temporary = {"add_facility": {"id": "Spare", "area": "Lanes", "kind": "security", "servers": 1}}
    second = [temporary, {"service": "Spare", "factor": 2}]
    write_study(tmp_path / "s", terminal(), schedule([60, 25, 40]), first=[ONE_LANE], second=second)
    assert command("works s --scenario first --scenario second --weeks 1 --replications 2 --out out")[0] == 0
    table = pd.read_csv(tmp_path / "out/works.csv")
    assert table.columns.tolist() == ["start", "passengers_over_target", "missed"]
    assert table["start"].tolist() == ["2026-03-09", "2026-03-02"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weeks": 5}, "take 35 days, and the schedule has only 28"),
        ({"weeks": 0}, "between 1 and"),
        ({"weeks": [1, 2]}, "once for each scenario"),
        ({"phases": 2}, "between 1 and 1"),
        ({"weeks": 3, "blackout": date(2026, 3, 17)}, "around the blackout days"),
        ({"blackout": "2026-03-09..2026-03-01"}, "earlier day first"),
        ({"starts_on": "someday"}, "no day of the week"),
        (
            {
                "changes": [
                    ONE_LANE | {"to": "2026-03-09 00:00"},
                    {"close": "Lanes", "from": "2026-03-09 00:00"},
                ]
            },
            "several phases",
        ),
    ],
)
def test_what_cannot_be_done_is_refused(tmp_path, options, message):
    with pytest.raises(ts.InputError, match=message):
        ranked(tmp_path, **options)


def test_a_season_of_more_hours_than_can_be_kept_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("terminal_sim.planning.works.works.MAX_KEPT_CELLS", 2 * 2 * 28 * 2 * 24 - 1)
    with pytest.raises(ts.InputError, match="Use fewer `replications`"):
        ranked(tmp_path)
