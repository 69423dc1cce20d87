"""Live changes, which are kept on disk and give the numbers of the scenario that records them."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml
from builders import small, write_study

import terminal_sim as ts
from terminal_sim.workspace.live import view as views
from terminal_sim.workspace.live.state import LiveChange, state_of, take_back
from terminal_sim.workspace.live.view import LiveView
from terminal_sim.workspace.workspace import LIVE_FORM, Workspace

STORED = Path(__file__).parents[2] / "formats"
THREE_DAYS = "flight,std,seats\n" + "".join(
    f"XA {number},2026-03-{day} 0{7 + number}:00,150\n" for day in (14, 15, 16) for number in (1, 2)
)


def view_in(folder, **study):
    return LiveView(Workspace(write_study(folder, **study)))


def make(view, clock, action, target, amount=0, day=14):
    time_s = int(datetime.fromisoformat(f"2026-03-{day} {clock}").replace(tzinfo=UTC).timestamp())
    view.make(LiveChange(action=action, target=target, time_s=time_s, amount=amount))


def said(view):
    return [f"{own.sentence} {own.fault}".strip() for own in view.setup().changed.outcomes]


def totals_at_end(view):
    return view.playbacks(view.setup())[-1].finished.totals()


def totals_of_request(view):
    call = view.request(view.setup()).call(view.workspace.folder)
    return ts.run(ts.load_study(call.study, **call.study_options), **call.arguments).totals


def expect_same(shown, of_run):
    assert shown == pytest.approx({name: of_run[name] for name in shown}, nan_ok=True)


def test_the_totals_at_the_end_are_those_of_the_run_that_is_offered(tmp_path):
    view = view_in(tmp_path, slow=[{"service": "security", "factor": 1.5}])
    view.workspace.enter(LIVE_FORM, {"scenario": ["slow"], "seed": "7"})
    unchanged = totals_at_end(view)
    make(view, "06:30", "close", "North")
    make(view, "07:10", "reopen", "North")
    make(view, "06:00", "resize", "Desks", 3)
    make(view, "07:30", "delay", "XA 2", 45)
    make(view, "07:30", "delay", "XA 2", 45)
    assert said(view) == [
        "At 06:00, Desks goes from 12 to 3 desks.",
        "At 06:30, North closes.",
        "At 07:10, North reopens with 1 lane.",
        "At 07:30, XA 2 is delayed by 45 minutes, and now leaves at 09:45.",
        "At 07:30, XA 2 is delayed by 45 minutes, and now leaves at 10:30.",
    ]
    changed = totals_at_end(view)
    assert changed["missed"] > unchanged["missed"]

    assert view.save("My day") == "My day"
    assert view.setup().settings.scenarios == ("slow", "My day") and said(view) == []
    expect_same(changed, totals_of_request(view))
    expect_same(changed, totals_at_end(view))


@pytest.mark.filterwarnings("ignore::terminal_sim.FitWarning")
def test_the_view_uses_the_fit_and_follows_it(tmp_path):
    view = LiveView(Workspace(shutil.copytree(STORED / "1/study", tmp_path / "study")))
    assumed = totals_at_end(view)
    for version in "12":
        shutil.copytree(STORED / version / "fit", tmp_path / "study/fit", dirs_exist_ok=True)
    view.workspace.choose(fit="fit")
    assert totals_at_end(view) != assumed
    expect_same(totals_at_end(view), totals_of_request(view))


def test_a_long_study_plays_a_day_at_a_time_and_saved_changes_keep_to_their_day(tmp_path):
    view = view_in(tmp_path, flights=THREE_DAYS)
    assert view.setup().settings.day == "2026-03-14"
    view.workspace.enter(LIVE_FORM, {"day": "2026-03-15"})
    make(view, "06:30", "close", "North", day=15)
    make(view, "06:30", "delay", "XA 2", 30, day=15)
    changed = totals_at_end(view)
    assert changed["passengers"] < 301

    view.workspace.enter(LIVE_FORM, {"day": "2026-03-16"})
    assert said(view)[0].endswith("It was made on Sunday 15 March 2026, outside the hours that are shown.")
    view.workspace.enter(LIVE_FORM, {"day": "2026-03-15"})
    view.save("sunday")
    expect_same(changed, totals_of_request(view))
    for day in ("2026-03-14", "2026-03-16"):
        study = ts.load_study(tmp_path, first_day=day, last_day=day)
        expect_same(ts.run(study, scenario="sunday").totals, ts.run(study).totals)


def test_a_change_that_the_study_no_longer_allows_is_kept_and_says_why(tmp_path):
    view = view_in(tmp_path)
    make(view, "06:30", "close", "Cafe")
    make(view, "06:40", "close", "North")
    make(view, "06:50", "reopen", "North")
    take_back(view.workspace, [state_of(view.workspace).changes[1].id])
    terminal = small()
    terminal["facilities"].pop()
    (tmp_path / "terminal.yaml").write_text(yaml.safe_dump(terminal))
    assert said(view) == [
        "At 06:30, close Cafe. The terminal no longer has 'Cafe'.",
        "At 06:50, reopen North. North is open already.",
    ]
    write_study(tmp_path)
    assert said(view)[0] == "At 06:30, Cafe closes."


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("06:00", "reopen", "North"), "North is open already"),
        (("07:00", "close", "South"), "South is closed already"),
        (("07:00", "resize", "North", 10**17), "No more than"),
        (("07:00", "delay", "XA 1", -5), "A delay must be over 0"),
        (("08:30", "delay", "XA 1", 5), "No flight 'XA 1' has yet to leave"),
        (("23:00", "close", "North"), "The period is over"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused_and_not_stored(tmp_path, change, words):
    view = view_in(tmp_path, south=[{"close": "South"}])
    view.workspace.enter(LIVE_FORM, {"scenario": ["south"]})
    with pytest.raises(ts.InputError, match=words):
        make(view, *change)
    assert state_of(view.workspace).changes == ()


def test_saving_and_resetting_replace_no_scenario_and_lose_no_change(tmp_path):
    view = view_in(tmp_path, changes=[{"close": "Cafe"}])
    before = (tmp_path / "scenarios/changes.yaml").read_text()
    make(view, "06:30", "close", "North")
    with pytest.raises(ts.InputError, match="already a scenario"):
        view.save("Changes")
    assert view.reset() == "changes-2" and view.reset() is None
    assert (tmp_path / "scenarios/changes.yaml").read_text() == before
    assert view.workspace.study().scenario("changes-2").description == "At 06:30, North closes."


@pytest.mark.parametrize("seed", ["", " ", "1.5", "-1", "x"])
def test_a_blank_or_invalid_seed_is_an_error(tmp_path, seed):
    view = view_in(tmp_path)
    view.workspace.enter(LIVE_FORM, {"seed": seed})
    with pytest.raises(ts.InputError, match=r"^Seed: "):
        view.setup()


def test_both_sides_have_the_same_passengers_and_runs_that_nobody_shows_are_let_go(tmp_path):
    view = view_in(tmp_path, more=[{"grow": "50%"}])
    view.workspace.enter(LIVE_FORM, {"scenario": ["more"], "beside": "baseline"})
    left, right = view.playbacks(view.setup())
    assert [run.title for run in view.setup().runs] == ["Baseline", "more"]
    twin = right.passenger_with(left.key_of(100))
    assert twin > 100 and right.followed(twin).tastes == left.followed(100).tastes

    first = left.id
    del left, right
    for seed in range(1, views.KEPT_PLAYBACKS):
        view.workspace.enter(LIVE_FORM, {"seed": str(seed)})
        view.playbacks(view.setup())
    assert views.playback_with(first) is None
