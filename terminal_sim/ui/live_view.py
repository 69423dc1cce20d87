"""Watch the terminal, change it, and follow a passenger."""

from collections.abc import Callable
from typing import Any

import solara

from terminal_sim.ui.fields import FIELDS
from terminal_sim.ui.parts import Button, Choice, Download, Fault, Markup, Progress, Tabs
from terminal_sim.ui.player import Panels, Player
from terminal_sim.ui.workspace import Workspace

SPEEDS = {0.25: "15 s a second", 1.0: "1 min a second", 5.0: "5 min a second", 30.0: "30 min a second"}
SIDES = ("Overview", "Change", "Follow")


@solara.component_vue("stage.vue")
def _Stage(
    view_box: str,
    below: str,
    frame: str,
    above: str,
    clock: str,
    is_playing: bool,
    event_tick: Callable[[Any], None],
    event_point: Callable[[list[float]], None],
) -> None:
    """Shows the plan. While it plays, it asks for a frame each time that the clock has moved."""


@solara.component
def LiveView(workspace: Workspace) -> None:
    player = workspace.player.value
    side, set_side = solara.use_state(SIDES[0])
    solara.use_effect(lambda: player.show(side), [player, side])

    def point(at: list[float]) -> None:
        if player.follow_at(*at):
            set_side("Follow")
            player.show("Follow")

    with solara.Div(classes=["view"]):
        with solara.Div(classes=["main"]):
            Controls(workspace, player)
            Progress(workspace.restarting, can_cancel=False)
            Fault(workspace.restarting.error.value)
            Stage(player, workspace.speed.value, point)
            notices = [notice for notice in player.model.notices if notice not in player.loaded.fit_warnings]
            solara.Text(" ".join([*workspace.messages.value, *notices]), classes=["quiet", "notes"])
        Side(workspace, player, side, set_side)


@solara.component
def Controls(workspace: Workspace, player: Player) -> None:
    known = workspace.scenarios
    known |= {
        str(scenario): scenario
        for scenario in player.scenarios
        if scenario not in known.values() and scenario != "baseline"
    }
    chosen = [name for scenario in player.scenarios for name in known if known[name] == scenario]
    with solara.Div(classes=["controls"]):
        Clock(player)
        if player.is_playing.value:
            Button("Pause", player.pause, is_main=True, classes=["play"])
        else:
            Button("Play", player.play, is_main=True, classes=["play"])
        Button("Step 1 min", lambda: player.step(1))
        Button("Skip 30 min", lambda: player.step(30))
        Button("Reset", workspace.restart)
        Choice("Speed", SPEEDS, workspace.speed.value, workspace.speed.set, class_="speed")
        Choice(
            "Scenarios",
            {name: name for name in known},
            chosen,
            lambda names: workspace.restart(scenarios=[known[name] for name in names]),
            multiple=True,
            placeholder="baseline",
            class_="scenarios",
        )
        solara.InputInt(
            FIELDS["seed"], player.seed, lambda seed: workspace.restart(seed=seed), classes=["seed"]
        )


@solara.component
def Clock(player: Player) -> None:
    picture = player.picture.value
    solara.Text(f"{picture.clock}, over" if picture.is_over else picture.clock, classes=["clock"])


@solara.component
def Stage(player: Player, speed: float, on_point: Callable[[list[float]], None]) -> None:
    picture = player.picture.value
    plan = player.plan
    _Stage(
        view_box=plan.view_box,
        below=plan.below,
        frame=picture.svg,
        above=plan.above,
        clock=picture.clock,
        is_playing=player.is_playing.value,
        event_tick=lambda _: player.tick(speed),
        event_point=on_point,
    )


@solara.component
def Side(workspace: Workspace, player: Player, side: str, on_side: Callable[[str], None]) -> None:
    panels = player.panels.value
    with solara.Div(classes=["side"]):
        Markup(panels.totals)
        Tabs(SIDES, side, on_side, grow=True)
        with solara.Div(classes=["details"]):
            if side == "Change":
                Change(workspace, player, panels._replace(totals="", details=""))
            if side == "Follow":
                Button("Follow the newest passenger", player.follow_newest)
                solara.Text(" or click a dot.", classes=["quiet"])
            Markup(panels.details)


@solara.component
def Change(workspace: Workspace, player: Player, panels: Panels) -> None:
    facility, set_facility = solara.use_state(None)
    flight, set_flight = solara.use_state(None)
    servers, set_servers = solara.use_state(1)
    minutes, set_minutes = solara.use_state(30)
    kinds = {
        facility.id: f"{facility.id} ({facility.kind})" for facility in player.model.study.terminal.facilities
    }
    is_known = facility in panels.servers
    is_open = bool(panels.servers.get(facility))

    with solara.Div():
        with solara.Div(classes=["fields"]):
            Choice("Facility", kinds, facility, set_facility)
            Button("Close", lambda: player.change(lambda model: model.close(facility)), disabled=not is_open)
            Button(
                "Reopen", lambda: player.change(lambda model: model.reopen(facility)), disabled=not is_known
            )
        with solara.Div(classes=["fields"]):
            solara.InputInt("Lanes, desks or seats", servers, set_servers, continuous_update=True)
            Button(
                "Set",
                lambda: player.change(lambda model: model.resize(facility, servers)),
                disabled=not is_known,
            )
        with solara.Div(classes=["fields"]):
            Choice("Flight", panels.flights, flight, set_flight)
            solara.InputInt("Minutes", minutes, set_minutes, continuous_update=True, classes=["seed"])
            Button(
                "Delay",
                lambda: player.change(lambda model: model.delay(flight, minutes)),
                disabled=flight not in panels.flights,
            )
        Fault(player.error.value)
        if panels.changes:
            name = f"{workspace.name_for_changes}.yaml"
            solara.Text(" ".join(panels.changes), classes=["changes"])
            Download("Save as a scenario", name, lambda: player.model.changes_as_scenario())
            solara.Text("This command then gives the same numbers:", classes=["quiet"])
            solara.Text(workspace.repeating([*player.scenarios, name]), classes=["command"])
