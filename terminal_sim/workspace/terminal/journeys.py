"""Stages and passenger types that suit a terminal's facilities, as a first guess."""

from typing import Any

from calibration.errors import InputError
from terminal_sim.domain.parts import EXIT, GATE, RECLAIM, STOP_KINDS
from terminal_sim.report.words import listed
from terminal_sim.workspace.terminal.draft import Draft
from terminal_sim.workspace.terminal.references import KINDS, kinds_in_use
from terminal_sim.workspace.terminal.table_edits import free_name
from terminal_sim.workspace.terminal.values import TRUE, Values, append, rows_of

DESKS = ("kiosk", "check-in", "bag-drop")
AFTER_THE_DESKS = ("security", "passport", GATE)
ARRIVING = ("immigration", RECLAIM, "customs", EXIT)
AT_THE_BORDER = ("passport", "immigration", "customs")
CHECKPOINTS_INBOUND = ("immigration", "transfer-security")


def kinds_without_a_stage(values: Values) -> list[str]:
    staged = _stages_by_kind(values)
    return [kind for kind in kinds_in_use(values) if kind not in staged and kind not in STOP_KINDS]


def can_suggest(values: Values) -> bool:
    has_stages = bool(rows_of(values, "stages"))
    return bool(kinds_without_a_stage(values)) or (has_stages and not rows_of(values, "passenger_types"))


def suggest_journeys(draft: Draft) -> str:
    """Adds a stage for each kind of facility that has none and, if there are none, the passenger types."""
    values = draft.values
    if not can_suggest(values):
        raise InputError("There is nothing to suggest.", "Add the desks, lanes and gates first.")
    own = [kind for kind in kinds_in_use(values) if kind not in (*KINDS, *DESKS)]
    departing = [*DESKS, *own, *AFTER_THE_DESKS]
    for kind in sorted(kinds_without_a_stage(values), key=[*departing, "transfer-security", *ARRIVING].index):
        append(values, ("stages",), _stage(values, kind))
    if rows_of(values, "passenger_types"):
        draft.notices.append("The stages were added. Now add them to the passenger types that take them.")
        return "the suggested stages"
    stages = _stages_by_kind(values)
    outbound, inbound = ([kind for kind in kinds if kind in stages] for kinds in (departing, ARRIVING))
    if outbound and (GATE in outbound[1:] or not inbound):
        _add_type(draft, {"id": "outbound"}, outbound, _ways_in(values, outbound[0]))
    if inbound:
        entrances = _areas_with(values, GATE) or _ways_in(values, inbound[0])
        _add_type(draft, {"id": "inbound", "journey": "arriving"}, inbound, entrances)
    draft.notices.append("This is a first guess. Check it under Journeys, and say who leaves a stage out.")
    return "the suggested journeys"


def _stages_by_kind(values: Values) -> dict[str, str]:
    return {row.get("process") or row["id"]: row["id"] for row in rows_of(values, "stages") if "id" in row}


def _stage(values: Values, kind: str) -> dict[str, Any]:
    name = free_name("boarding" if kind == GATE else kind, list(_stages_by_kind(values).values()))
    stage: dict[str, Any] = {"id": name} if name == kind else {"id": name, "process": kind}
    if kind in CHECKPOINTS_INBOUND:
        stage["one_way"] = "true"
    if kind in (*ARRIVING, *CHECKPOINTS_INBOUND):
        stage["stops"] = []
    return stage


def _add_type(draft: Draft, start: dict[str, str], kinds: list[str], entrances: list[str]) -> None:
    stages = _stages_by_kind(draft.values)
    abroad = [row["id"] for row in rows_of(draft.values, "sectors")[1:] if "id" in row]
    limited = [kind for kind in kinds[:-1] if kind in AT_THE_BORDER and abroad]
    steps = [
        {"stage": stages[kind], "only_for": abroad} if kind in limited else stages[kind] for kind in kinds
    ]
    append(draft.values, ("passenger_types",), start | {"entrances": entrances, "stages": steps})
    if entrances:
        way = listed([stages[kind] for kind in kinds])
        draft.notices.append(
            f"The {start['id']} passengers come in at {listed(entrances, 'or')}, and take {way}."
        )


def _areas_with(values: Values, kind: str) -> list[str]:
    rows = rows_of(values, "facilities")
    return list(dict.fromkeys(row["area"] for row in rows if row.get("kind") == kind and "area" in row))


def _ways_in(values: Values, kind: str) -> list[str]:
    """Returns the halls from which a link leads to the facilities of a kind, or else their own areas."""
    with_queues = {row.get("area") for row in rows_of(values, "facilities")}
    links = rows_of(values, "links")
    walks = [(row.get("from"), row.get("to")) for row in links]
    walks += [
        (row.get("to"), row.get("from")) for row in links if row.get("one_way", "").casefold() not in TRUE
    ]
    entrances = []
    for area in _areas_with(values, kind):
        halls = [start for start, end in walks if start and end == area and start not in with_queues]
        entrances.append(halls[0] if halls else area)
    return list(dict.fromkeys(entrances))
