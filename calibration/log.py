"""An unfinished search: its rounds of simulations, on disk if it has a folder. No method's insides are kept.

search.json             the format, what identifies the inputs, and what was settled at the start
space.safetensors       the autoencoder, which gives the latents their meaning
round-00000.safetensors latents, seeds, and the outputs of as many as have been simulated
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from _plumbing.writing import write
from calibration.autoencoder import Autoencoder
from calibration.identity import Identity

FORMAT = 1
INDEX_FILE, SPACE_FILE, ROUND_FILES = "search.json", "space.safetensors", "round-*.safetensors"


class LogError(ValueError):
    """A folder's search cannot be continued. The message says why, and what to do."""


@dataclass(eq=False)
class Round:
    is_check: bool
    """If so, it is one estimate on several seeds."""
    latents: np.ndarray
    seeds: np.ndarray
    outputs: list[np.ndarray] = field(default_factory=list)
    """NaN where a simulation failed."""
    errors: dict[int, str] = field(default_factory=dict)
    """By candidate, the exception that it raised."""

    @classmethod
    def repeating(cls, latent: np.ndarray, times: int, rng: np.random.Generator) -> "Round":
        return cls(True, np.tile(latent, (times, 1)), rng.integers(2**32, size=times))


class Log:
    def __init__(self, folder: Path | None, identity: Identity, *, overwrite: bool = False) -> None:
        """Open a folder's search, if it has one. With `overwrite`, pass over one that cannot be continued."""
        self.folder, self._identity = folder, identity
        self.settled: dict[str, Any] = {}
        """Choices that give the outputs their meaning, and that a later release might make otherwise."""
        self.space: Autoencoder | None = None
        self.rounds: list[Round] = []
        if folder and any(folder.glob(ROUND_FILES)):
            try:
                self.settled, self.space, self.rounds = _load(folder, identity)
            except LogError:
                if not overwrite:
                    raise

    def begin(self, space: Autoencoder) -> Autoencoder:
        """Only now is an earlier search in the folder discarded."""
        self.forget(0)
        self.space = space
        if self.folder:
            index = {"format": FORMAT, "inputs": self._identity.to_json(), "settled": self.settled}
            write(self.folder / INDEX_FILE, json.dumps(index, indent=1, default=np.generic.item).encode())
            write(self.folder / SPACE_FILE, safetensors.numpy.save(space._asdict()))
        return space

    def store(self, number: int) -> None:
        one = self.rounds[number]
        if self.folder and one.outputs:
            arrays = {"latents": one.latents, "seeds": one.seeds, "outputs": np.array(one.outputs)}
            notes = {"is_check": json.dumps(one.is_check), "errors": json.dumps(one.errors)}
            write(_round_file(self.folder, number), safetensors.numpy.save(arrays, notes))

    def forget(self, first: int) -> None:
        """Drop the rounds from this one on."""
        del self.rounds[first:]
        if self.folder:
            for path in sorted(self.folder.glob(ROUND_FILES), reverse=True):
                if path >= _round_file(self.folder, first):
                    path.unlink()


def _load(folder: Path, identity: Identity) -> tuple[dict[str, Any], Autoencoder, list[Round]]:
    path, rounds = folder / INDEX_FILE, list[Round]()
    try:
        index = json.loads(path.read_bytes())
        if index["format"] != FORMAT:
            raise LogError(f"{path} has format {index['format']}, and this release reads {FORMAT}.")
        settled = dict(index["settled"])
        if changed := identity.changes(dict(index["inputs"])):
            raise LogError(f"The search in {folder} was begun with other inputs: {', '.join(changed)}.")
        space = Autoencoder(**safetensors.numpy.load_file(path := folder / SPACE_FILE))
        while (path := _round_file(folder, len(rounds))).exists():
            rounds.append(_read_round(path))
    except LogError:
        raise
    except (OSError, ValueError, KeyError, TypeError, SafetensorError):
        remedy = " Delete that file, and the search goes on from there." if path.match(ROUND_FILES) else ""
        raise LogError(f"{path} is damaged.{remedy}") from None
    return settled, space, rounds


def _round_file(folder: Path, number: int) -> Path:
    return folder / f"round-{number:05}.safetensors"


def _read_round(path: Path) -> Round:
    with safe_open(path, "numpy") as file:
        latents, seeds, outputs = (file.get_tensor(name) for name in ("latents", "seeds", "outputs"))
        notes = file.metadata()
    errors = {int(row): reason for row, reason in json.loads(notes["errors"]).items()}
    return Round(json.loads(notes["is_check"]), latents, seeds, list(outputs), errors)
