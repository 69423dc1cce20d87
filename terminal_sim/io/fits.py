"""How a fit is stored: its results and its verdict, and nothing of how the search went about it."""

import hashlib
import json
from collections.abc import Sized
from pathlib import Path
from typing import Annotated

import numpy as np
import safetensors.numpy
from pydantic import ValidationError

from calibration.errors import InputError
from calibration.storage.result_folder import before_reading
from calibration.storage.writing import PathLike
from terminal_sim.behaviour.fit import Fit
from terminal_sim.behaviour.rewards import Action, RewardTable
from terminal_sim.behaviour.verdict import Verdict
from terminal_sim.domain.demand import AssumedDemand, DemandFactors, Hourly, ShareErrors, ZoneDemand
from terminal_sim.domain.fitted_pace import NO_PACES, Paces
from terminal_sim.domain.parts import Behaviour, NotNegative, Positive
from terminal_sim.domain.sensor_errors import FittedSensor
from terminal_sim.domain.values import Frozen
from terminal_sim.io import files
from terminal_sim.io.fit_migration import with_verdict

FORMAT = 2
INDEX_FILE = "fit.json"
TABLES_FILE = "fit.safetensors"


class _Index(Frozen):
    format: int
    verdict: Verdict | None
    tables_sha256: str
    actions: tuple[Action, ...]
    behaviour: Behaviour
    demand: dict[str, ZoneDemand]
    service_s: dict[str, tuple[Positive, ...]]
    unscheduled: dict[str, Annotated[tuple[NotNegative, ...], Hourly]]
    share_errors: tuple[ShareErrors, ...] = ()
    counted_s: tuple[float, float] | None
    demand_factors: tuple[DemandFactors, ...] = ()
    assumed_demand: AssumedDemand | None = None
    sensors: tuple[FittedSensor, ...] = ()
    paces: Paces = NO_PACES


def fit_files(fit: Fit) -> dict[str, bytes]:
    """Returns a fit's files by name.

    Row 0 of the arrays `mu` and `sigma` is the central table, and the others are the ensemble.
    """
    tables = (fit.central, *fit.ensemble)
    arrays = {"mu": np.array([t.mu for t in tables]), "sigma": np.array([t.sigma for t in tables])}
    content = safetensors.numpy.save(arrays)
    index = _Index(
        format=FORMAT,
        verdict=fit.verdict,
        tables_sha256=hashlib.sha256(content).hexdigest(),
        actions=fit.central.actions,
        behaviour=fit.behaviour,
        demand=fit.demand,
        service_s=fit.service_s,
        unscheduled=fit.unscheduled,
        share_errors=fit.share_errors,
        counted_s=fit.counted_s,
        demand_factors=fit.demand_factors,
        assumed_demand=fit.assumed_demand,
        sensors=fit.sensors,
        paces=fit.paces,
    )
    return {TABLES_FILE: content, INDEX_FILE: index.model_dump_json(indent=1).encode() + b"\n"}


def sha256_of_fit(fit: Fit) -> str:
    """Returns the SHA-256 of a fit's fit.json, as it was loaded or would be written."""
    return fit.stored_sha256 or hashlib.sha256(fit_files(fit)[INDEX_FILE]).hexdigest()


def load_fit(folder: PathLike) -> Fit:
    """Open the fit that a calibration stored in a folder."""
    path = Path(folder) / INDEX_FILE
    before_reading(path)
    if not path.is_file():
        raise InputError(
            f"{folder} holds no {INDEX_FILE}.", "Name the folder that a calibration was saved in."
        )
    damaged = InputError(f"The fit in {folder} is damaged.", "Copy its files again, or calibrate again.")
    try:
        document = json.loads(files.read_bytes(path))
        version = document["format"]
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
        raise damaged from None
    if version == 1:
        document = with_verdict(document, Path(folder))
    elif version != FORMAT:
        raise InputError(
            f"{path} has format {version}, and this release reads up to {FORMAT}.", "Upgrade terminal-sim."
        )
    try:
        index = _Index.model_validate(document)
    except ValidationError:
        raise damaged from None
    content = files.read_bytes(path.with_name(TABLES_FILE))
    if hashlib.sha256(content).hexdigest() != index.tables_sha256:
        raise damaged
    arrays = safetensors.numpy.load(content)
    if arrays["mu"].shape[1] != sum(len(action.states) for action in index.actions):
        raise damaged
    by_table: list[Sized] = [*index.service_s.values(), index.demand_factors or arrays["mu"]]
    by_table += [values for sensor in index.sensors for values in (sensor.share, sensor.background)]
    if any(len(values) != len(arrays["mu"]) for values in by_table):
        raise damaged
    central, *ensemble = (
        RewardTable(index.actions, *row) for row in zip(arrays["mu"], arrays["sigma"], strict=True)
    )
    return Fit(
        central,
        tuple(ensemble),
        index.behaviour,
        index.demand,
        index.service_s,
        index.unscheduled,
        index.counted_s,
        index.verdict,
        files.fingerprint(path),
        Path(folder),
        share_errors=index.share_errors,
        demand_factors=index.demand_factors,
        assumed_demand=index.assumed_demand,
        sensors=index.sensors,
        paces=index.paces,
    )
