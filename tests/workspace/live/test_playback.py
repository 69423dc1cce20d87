"""A run that can be looked at, at any moment: its tracks, its figures and its passengers' stories."""

import numpy as np
import pytest
import shapely
from builders import by_area, checkpoint, small, study_of
from junction import border_study, junction_study

import terminal_sim as ts
from terminal_sim.domain.terminal import Terminal
from terminal_sim.report.places import facility_names
from terminal_sim.scenarios.interventions import Interventions
from terminal_sim.workspace.live.explanation import Choice, Weighed, explanation
from terminal_sim.workspace.live.figures import figures
from terminal_sim.workspace.live.floor import Floor
from terminal_sim.workspace.live.heat_map import heat_maps
from terminal_sim.workspace.live.playback import Playback
from terminal_sim.workspace.live.story import story
from terminal_sim.workspace.live.tracks import BLOCK_S, Activity

NAMES = {"E": "Security East", "W": "Security West", "C": "the cafe"}


def moment_s(playback, hour, minute):
    middle = playback.finished.now.fromtimestamp(playback.opening_s, playback.study.terminal.timezone)
    return int(middle.replace(hour=hour, minute=minute).timestamp())


def pieces_at(playback, time_s):
    pieces = playback.tracks.block(time_s // BLOCK_S)
    now_s = time_s % BLOCK_S
    return pieces[(pieces["start_s"] < now_s) & (now_s <= pieces["end_s"])]


@pytest.fixture(scope="module")
def regional():
    study = ts.load_study("regional")
    one_lane = Interventions(study, study.scenario(None)).resize("Security", 1, study.start_s)
    return Playback(one_lane.study(), None, 3)


def test_the_tracks_have_everyone_once_in_their_area_doing_what_the_agents_do(regional):
    doing = {
        "walking": [0],
        "queueing": [1],
        "in_service": [2, 3],
        "passing": [2],
        "seated": [4],
        "at_belt": [5],
    }
    areas = list(regional.study.terminal.area_index)
    seen = set()
    for hour, minute in [(6, 30), (9, 47), (8, 0), (13, 13), (5, 41)]:
        time_s = moment_s(regional, hour, minute)
        pieces = pieces_at(regional, time_s)
        agents = {agent.number: agent for agent in regional.model_at(time_s).agents}
        assert sorted(pieces["passenger"]) == sorted(agents) != []
        for piece in pieces:
            agent = agents[piece["passenger"]]
            assert (areas[int(piece["area"])], piece["size"]) == (agent.area, agent.party_size)
            assert piece["activity"] in doing[agent.status]
        seen |= set(pieces["activity"])
    assert seen == set(Activity)


def test_a_queue_is_drawn_in_its_order_and_everyone_who_stands_is_within_their_outline(regional):
    time_s = moment_s(regional, 6, 30)
    pieces = pieces_at(regional, time_s)
    people = regional.model_at(time_s).people().set_index("passenger")
    queueing = people.loc[pieces["passenger"][pieces["queue"] >= 0]].assign(
        queue=pieces["queue"][pieces["queue"] >= 0]
    )
    assert len(queueing) > 20
    for queue, members in queueing.groupby("queue"):
        assert members["ahead"].is_monotonic_increasing
        assert len(regional.tracks.queues[int(queue)]) >= members["party_size"].sum()
    standing = pieces[pieces["activity"] != Activity.WALKING]
    shapes = np.array(regional.floor.shapes)[standing["area"].astype(int)]
    assert shapely.contains_xy(shapes, *standing["start"].T).all()


def test_a_walk_has_no_jumps(regional):
    pieces = regional.tracks.block(moment_s(regional, 8, 0) // BLOCK_S)
    pieces = pieces[np.lexsort((pieces["end_s"], pieces["start_s"], pieces["passenger"]))]
    earlier, later = pieces[:-1], pieces[1:]
    goes_on = (earlier["passenger"] == later["passenger"]) & (earlier["activity"] == Activity.WALKING)
    assert goes_on.sum() > 500
    assert np.abs(earlier["end"] - later["start"])[goes_on].max() < 0.01


def test_a_walk_goes_round_the_corner_of_an_l_and_an_area_without_an_outline_keeps_its_floor():
    terminal = checkpoint()
    terminal["areas"][0] = {"id": "Hall", "outline": [[0, 0], [50, 0], [50, 10], [10, 10], [10, 50], [0, 50]]}
    floor = Floor(Terminal.model_validate(terminal))
    hall, _, pier = floor.shapes
    assert pier.area / hall.area == pytest.approx(1000 / 900)
    left, top, right, bottom = hall.bounds
    start, end = [left + 10, top + 10], [right - 10, bottom - 10]
    [turn] = floor.turning_points(np.array([0]), np.array([start]), np.array([end]), np.array([0], "u8"))
    assert not hall.covers(shapely.LineString([start, end]))
    assert hall.covers(shapely.LineString([start, turn, end]))


def test_going_back_shows_what_a_model_that_steps_there_does(tmp_path):
    study = study_of(tmp_path)
    playback = Playback(study, None, 5)
    stepped = ts.TerminalModel(study, rng=5)
    stepped.run_until((moment_s(playback, 7, 0) - study.start_s) / 60)
    playback.model_at(moment_s(playback, 8, 0))
    assert figures([playback.model_at(moment_s(playback, 7, 0))]) == figures([stepped])


def test_a_stage_without_waits_says_nobody_yet_and_at_the_end_unused(tmp_path):
    terminal = small()
    terminal["passenger_types"][0]["stages"] = ["security", "boarding"]
    playback = Playback(study_of(tmp_path, terminal), None, 0)
    at_start, at_end = (figures([playback.model_at(time_s)]).waits.rows for time_s in (0, np.inf))
    assert [row[:2] for row in at_start] == [("Check-in", "nobody yet"), ("Security", "nobody yet")]
    mean_min = ts.run(playback.study).totals["security_wait_min"]
    assert [row[:2] for row in at_end] == [("Check-in", "unused"), ("Security", f"{mean_min:.1f}")]


def test_a_border_counts_those_inside_and_those_who_have_left(tmp_path):
    playback = Playback(border_study(tmp_path), None, 0)
    totals = figures([playback.model_at(moment_s(playback, 7, 18))]).totals
    assert list(totals) == ["Inside", "Exited"]
    assert int(totals["Inside"]) + int(totals["Exited"]) == 150


def test_places_go_by_their_names():
    assert facility_names(ts.load_study("shuangliu").terminal)["food-airside"] == "Food court"
    names = facility_names(ts.load_study("regional").terminal)
    assert (names["Security"], names["E-gates"]) == ("Security", "Border control for arrivals: E-gates")


def test_hourly_counts_stand_beside_their_own_hour(tmp_path):
    study = study_of(tmp_path)
    rows = "".join(f"2026-03-14 {hour:02}:30,Desks,{hour + 30}\n" for hour in range(5, 9))
    (tmp_path / "counts.csv").write_text(f"time,area,throughput\n{rows}")
    playback = Playback(study, None, 0)
    _, counted = heat_maps({"Simulated": playback}, [ts.read_counts(tmp_path / "counts.csv", study)])
    served = by_area(ts.run(study, interval_min=30).throughput).Desks["2026-03-14 06:30":"2026-03-14 07:00"]
    latest = counted.latest(moment_s(playback, 7, 40))
    assert (latest.headers[0], latest.rows) == ("From 06:30", [("Desks", f"{served.sum():.0f}", "36")])


def test_a_followed_party_is_told_of_with_their_journey_and_the_values_of_their_agent(tmp_path):
    study = junction_study(tmp_path)
    playback = Playback(study, None, 0)
    time_s = moment_s(playback, 7, 11)
    model = ts.TerminalModel(study)
    model.run_until((time_s - study.start_s) / 60)

    def told(agent, time_s=time_s):
        return story(playback, playback.key_of(agent.number), time_s)

    family = next(agent for agent in model.agents if agent.party_size == 4 and agent.status == "at_belt")
    assert told(family).heading == f"Passenger {family.number}, arriving on XA 10"
    assert told(family).traits.startswith("They are a party of 4.")
    assert f"Passport: {family.traits['passport']}." in told(family).traits
    assert (
        told(family).doing == "They are waiting for their bags at North belt. The first bag comes at 07:12."
    )
    assert told(family, time_s + 3600).doing == "They have left the terminal."
    assert told(family, time_s - 3600).doing == "They have yet to come in."
    transfer = next(agent for agent in model.agents if agent.journey == "connecting")
    assert told(transfer).heading.endswith(f"connecting from XA 10 to {transfer.flight}")
    chooser = max(model.agents, key=lambda agent: len(agent.last_options))
    values = sorted((option.value for option in chooser.last_options), reverse=True)
    assert [float(row[-1].replace("−", "-")) for row in told(chooser).values.rows] == pytest.approx(
        values, abs=0.05
    )
    assert len(values) > 1 and told(chooser).values.rows[0][0] == f"{chooser.last_choice.facility} (chosen)"


def lane(name, walk_min, wait_min, liking):
    return Weighed(name, "security", walk_min, wait_min, 0, liking - walk_min - wait_min)


def cafe(liking, completion):
    return Weighed("C", "food", 1, 2, completion, liking - 3 + completion)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (
            [lane("E", 3, 2, 0), lane("W", 2, 8, 0), cafe(-9, -5)],
            "chose Security East over Security West because its queue was 6 minutes shorter, "
            "although it meant 60 seconds more walking",
        ),
        (
            [lane("E", 2, 9, 4), lane("W", 5, 3, 0)],
            "chose Security East over Security West because they liked it better and it meant 3 minutes less "
            "walking, although its queue was 6 minutes longer",
        ),
        (
            [cafe(8, -6), lane("E", 3, 2, 0)],
            "chose to stop at the cafe before Security East, because it was worth more to them than the "
            "3 minutes of walking and queueing that it took",
        ),
        (
            [cafe(2, -3), lane("E", 3, 2, 0)],
            "chose to stop at the cafe before Security East, because it fitted in well with their next steps",
        ),
        (
            [lane("E", 3, 2, 0), cafe(2, -5)],
            "went straight to Security East, because no stop was worth the time to them, not even the cafe",
        ),
        (
            [lane("E", 3, 2, 0), lane("W", 2, 3, 0)],
            "chose Security East, although Security West was worth just as much to them",
        ),
        ([lane("E", 3, 2, 0)], "went to Security East, since nothing else was open to them in time"),
    ],
)
def test_a_choice_is_explained_by_what_decided_it(options, words):
    choice = Choice(0, 48.2, tuple(options), max(options, key=lambda option: option.value))
    assert (
        explanation(choice, NAMES, has_flight=True) == f"They had 48 minutes until their flight, and {words}."
    )
