"""The plan that plays in the browser, and the addresses from which it fetches a run."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import shapely
from fastapi import Response
from fastapi.responses import JSONResponse
from nicegui import app, ui

from calibration.errors import InputError
from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.clock import local_time
from terminal_sim.domain.steps import Steps
from terminal_sim.domain.terminal import Terminal
from terminal_sim.ui.live.plan import ACTIVITIES, SHADES, SPACES_M2, activities_in
from terminal_sim.workspace.live.playback import Playback
from terminal_sim.workspace.live.tracks import BLOCK_S, Activity
from terminal_sim.workspace.live.view import Setup, playback_with

RUNS = "/live-runs"
SHAPES = {
    Activity.WALKING: "disc",
    Activity.QUEUEING: "square",
    Activity.SERVED: "triangle",
    Activity.AT_A_STOP: "diamond",
    Activity.SEATED: "ring",
    Activity.AT_A_BELT: "cross",
}
LIBRARIES = ["live_camera.js", "live_labels.js", "live_painter.js", "live_symbols.js", "live_tracks.js"]
ANSWER_WITHIN_S = 30
LAST_BLOCK = 10**9
GONE = 204
"""The status for a run that has since been replaced. The tab is about to be told of the new one."""


class Stage(ui.element, component="live_stage.js", dependencies=[*LIBRARIES]):
    """It emits `moved` with its time, and `follow` with a run's address and a passenger."""

    def __init__(self) -> None:
        super().__init__()
        self.jumps = 0
        self.props.update(legend=_legend(), panes=[], period=None, activities_used=[], busy=True, jump=None)

    def show(self, setup: Setup, playbacks: Sequence[Playback], followed: str | None) -> None:
        panes = [
            {
                "title": run.title,
                "address": address_of(playback),
                "followed": playback.passenger_with(followed),
                "delays": [own.news._asdict() for own in run.changed.in_effect if own.news],
            }
            for run, playback in zip(setup.runs, playbacks, strict=True)
        ]
        activities = [int(activity) for activity in activities_in(playbacks[-1].study.terminal)]
        self.put(panes=panes, period=_period(setup), activities_used=activities)

    def show_nothing(self) -> None:
        self.put(panes=[], period=None)

    def jump_to(self, time_s: int) -> None:
        """Sets the clock, and stops it."""
        self.jumps += 1
        self.put(jump={"time_s": time_s, "number": self.jumps})

    async def now_s(self) -> int:
        """Returns the time on show, which the server is told only once a second while it plays."""
        try:
            return int(await self.run_method("now", timeout=ANSWER_WITHIN_S))
        except TimeoutError:
            raise InputError("The browser did not say what time it shows.", "Try again.") from None

    def put(self, **props: Any) -> None:
        if any(self.props.get(name) != value for name, value in props.items()):
            self.props.update(props)
            self.update()


def address_of(playback: Playback) -> str:
    return f"{RUNS}/{playback.id}"


@app.get(RUNS + "/{run}/plan")
def _plan_of(run: str) -> Response:
    playback = playback_with(run)
    return JSONResponse(_plan(playback)) if playback else Response(status_code=GONE)


@app.get(RUNS + "/{run}/tracks/{block}")
def _tracks_of(run: str, block: int) -> Response:
    playback = playback_with(run)
    if playback is None or abs(block) > LAST_BLOCK:
        return Response(status_code=GONE)
    pieces = playback.tracks.block(block).tobytes()
    return Response(pieces, media_type="application/octet-stream", headers={"Cache-Control": "no-store"})


def _legend() -> dict[str, Any]:
    labels = [f"over {SPACES_M2[0]} m²", *(f"under {space_m2:g}" for space_m2 in SPACES_M2)]
    return {
        "activities": [
            {"label": label, "colour": colour, "shape": SHAPES[activity]}
            for activity, (label, colour) in ACTIVITIES.items()
        ],
        "shades": [
            {"colour": colour, "label": label, "under_m2": space_m2}
            for colour, label, space_m2 in zip(SHADES, labels, (None, *SPACES_M2), strict=True)
        ],
    }


def _period(setup: Setup) -> dict[str, Any]:
    """Returns the clock's ends, and from when each offset of the terminal's time from UTC holds."""
    start_s, end_s = setup.span_s
    zone = setup.changed.study.terminal.timezone

    def offset_s(moment_s: int) -> float:
        offset = local_time(moment_s, zone).utcoffset()
        return offset.total_seconds() if offset else 0

    quarters_s = range(start_s, end_s + 1, 900)
    offsets = [[next(moments_s), offset] for offset, moments_s in groupby(quarters_s, offset_s)]
    return {"start_s": start_s, "end_s": end_s, "offsets": offsets}


def _plan(playback: Playback) -> dict[str, Any]:
    """Returns all that live_painter.js draws of a run, but for the tracks."""
    study = playback.study
    terminal = study.terminal
    floor = playback.floor
    index = terminal.area_index
    *_, width, height = shapely.total_bounds(floor.shapes)
    corridors = {
        (link.start, link.end): floor.corridor(index[link.start], index[link.end]) for link in terminal.links
    }
    return {
        "start_s": study.start_s,
        "end_s": study.end_s,
        "block_s": BLOCK_S,
        "width": width,
        "height": height,
        "is_to_scale": floor.is_to_scale,
        "pitch": floor.pitch,
        "order": _outermost_first(terminal),
        "areas": [
            {
                "name": playback.area_names[area.id],
                "outline": _points(shapely.get_coordinates(shape)),
                "floor_m2": area.floor_m2,
                "background": area.background,
                "enclosing": [index[outer] for outer in terminal.enclosing(area.id)],
            }
            for area, shape in zip(terminal.areas, floor.shapes, strict=True)
        ],
        "facilities": [
            {
                "name": playback.facility_names[facility.id],
                "area": index[facility.area],
                "is_staffed": facility.kind in terminal.queue_kinds,
                "servers": _steps(steps),
            }
            for facility, steps in zip(terminal.facilities, capacities(study), strict=True)
        ],
        "corridors": [_points(ends) for ends in corridors.values()],
        "barriers": [
            {
                "at": ends.mean(axis=0).tolist(),
                "start_s": max(own.start_s, 0),
                "end_s": min(own.end_s, study.end_s + 1),
            }
            for own in study.barriers
            for link, ends in corridors.items()
            if own.link == frozenset(link)
        ],
        "queues": [_points(spots) for spots in playback.tracks.queues],
    }


def _outermost_first(terminal: Terminal) -> list[int]:
    areas = terminal.areas
    return sorted(
        range(len(areas)), key=lambda own: (len(terminal.enclosing(areas[own].id)), -areas[own].floor_m2)
    )


def _points(points: np.ndarray) -> list[list[float]]:
    return points.astype(float).round(2).tolist()


def _steps(steps: Steps) -> list[list[float]]:
    """Returns each moment from which another number is open, with that number. JSON has no infinity."""
    return np.column_stack([np.nan_to_num(steps[0]), steps[1]]).tolist()
