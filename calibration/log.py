"""An unfinished search: its rounds of simulations, on disk if it has a folder. No method's insides are kept.

search.json             the format, what identifies the inputs, and what was settled at the start
space.safetensors       the autoencoder, which gives the latents their meaning
round-00000.safetensors latents, seeds, and the outputs of as many as have been simulated

Each has a checksum, so that damage is not taken for data. Only a log begun by release 0.1 has none.
"""

import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from calibration.autoencoder import Autoencoder
from calibration.errors import InputError, Message, separated
from calibration.identity import Identity, digest
from calibration.storage.writing import write

FORMAT = 2
"""Format 1 has the same files. Only its first round is from the prior, and its callers settled less."""
INDEX_FILE, SPACE_FILE, ROUND_FILES = "search.json", "space.safetensors", "round-*.safetensors"


class LogError(InputError):
    """A folder's search cannot be continued. The message says why, and what to do."""


@dataclass(eq=False)
class Round:
    is_check: bool
    """If so, it is one estimate on several seeds."""
    latents: np.ndarray
    seeds: np.ndarray
    outputs: Sequence[np.ndarray] = ()
    """NaN where a simulation failed."""
    errors: dict[int, str] = field(default_factory=dict)
    """By candidate, the exception that it raised."""

    @classmethod
    def repeating(cls, latent: np.ndarray, times: int, rng: np.random.Generator) -> "Round":
        return cls(True, np.tile(latent, (times, 1)), rng.integers(2**32, size=times))


@dataclass(frozen=True)
class _StoredOutputs(Sequence[np.ndarray]):
    """A round's outputs, which stay in its file. Those of all rounds can fill gigabytes."""

    path: Path
    size: int

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def __iter__(self) -> Iterator[np.ndarray]:
        with _reading(self.path), safe_open(self.path, "numpy") as file:
            return iter(file.get_tensor("outputs")[: self.size])


class Log:
    """The rounds of one search, which are kept on disk if it has a folder."""

    FILES = (ROUND_FILES, SPACE_FILE, INDEX_FILE)
    """These patterns match all that a log writes."""

    def __init__(self, folder: Path | None, identity: Identity, *, overwrite: bool = False) -> None:
        """Open a folder's search, if it has one. With `overwrite`, pass over one that cannot be continued."""
        self.folder = folder
        self._identity = identity
        self.settled: dict[str, Any] = {}
        """Choices that give the outputs their meaning, and that a later release might make otherwise."""
        self.space: Autoencoder | None = None
        self.rounds: list[Round] = []
        self._index: dict[str, Any] = {}
        if folder and any(folder.glob(ROUND_FILES)):
            try:
                self._index, self.space, self.rounds = _load(folder, identity)
                self.settled = dict(self._index["settled"])
            except LogError:
                if not overwrite:
                    raise

    @classmethod
    def of(cls, folder: Path, identity: Identity, *, ignoring: Collection[str]) -> "Log":
        """Opens a search to read it. It must exist, and its identity may differ in the keys to ignore."""
        if not any(folder.glob(ROUND_FILES)):
            raise LogError(
                f"{folder} holds no simulations.", "Name the folder in which a search kept its log."
            )
        return cls(folder, replace(identity, ignored=frozenset(ignoring)))

    @property
    def format(self) -> int:
        return self._index.get("format", FORMAT)

    def begin(self, space: Autoencoder) -> Autoencoder:
        """Stores the autoencoder of a new search. Only now is an earlier search in the folder discarded."""
        self.forget(0)
        self.space = space
        if self.folder:
            index = {
                "format": FORMAT,
                "inputs": self._identity.to_json(),
                "settled": self.settled,
                "space_sha256": digest(*space.arrays.values()),
            }
            self._index = json.loads(json.dumps(index, default=np.generic.item))
            self._index["sha256"] = _index_checksum(self._index)
            write(self.folder / INDEX_FILE, json.dumps(self._index, indent=1).encode())
            write(self.folder / SPACE_FILE, safetensors.numpy.save(space.arrays))
        return space

    def store(self, number: int) -> None:
        """Writes a round to its file, if there is a folder. Only a check then keeps its outputs in memory."""
        round_ = self.rounds[number]
        if self.folder and round_.outputs:
            outputs = np.array(round_.outputs)
            arrays = {"latents": round_.latents, "seeds": round_.seeds, "outputs": outputs}
            notes = {
                "is_check": json.dumps(round_.is_check),
                "errors": json.dumps(round_.errors),
                "sha256": _round_checksum(round_, outputs, number, self._index),
            }
            path = _round_file(self.folder, number)
            write(path, safetensors.numpy.save(arrays, notes))
            if not round_.is_check:
                round_.outputs = _StoredOutputs(path, len(outputs))

    def forget(self, first: int) -> None:
        """Drop the rounds from this one on."""
        del self.rounds[first:]
        if self.folder:
            for path in sorted(self.folder.glob(ROUND_FILES), reverse=True):
                if path >= _round_file(self.folder, first):
                    path.unlink()


def _load(folder: Path, identity: Identity) -> tuple[dict[str, Any], Autoencoder, list[Round]]:
    with _reading(folder / INDEX_FILE) as path:
        index = _read_index(path)
        if changed := identity.changes(dict(index["inputs"])):
            raise LogError(
                Message("The search in {} was begun with other inputs: {}.", folder, separated(changed, ", "))
            )
    with _reading(folder / SPACE_FILE) as path:
        space = Autoencoder(**safetensors.numpy.load_file(path))
        _verify(index.get("space_sha256"), digest(*space.arrays.values()), index)
    rounds: list[Round] = []
    while (path := _round_file(folder, len(rounds))).exists():
        with _reading(path, "Delete that file, and the search goes on from there."):
            rounds.append(_read_round(path, len(rounds), index))
    return index, space, rounds


@contextmanager
def _reading(path: Path, remedy: str = "") -> Iterator[Path]:
    """Report whatever goes wrong inside as damage to this file."""
    try:
        yield path
    except LogError:
        raise
    except (OSError, ValueError, KeyError, TypeError, SafetensorError):
        raise LogError(f"{path} is damaged.", remedy) from None


def _round_file(folder: Path, number: int) -> Path:
    return folder / f"round-{number:05}.safetensors"


def _read_index(path: Path) -> dict[str, Any]:
    index = json.loads(path.read_bytes())
    if index["format"] not in (1, FORMAT):
        raise LogError(f"{path} has format {index['format']}, and this release reads up to {FORMAT}.")
    _verify(index.get("sha256"), _index_checksum(index), index)
    return index | {"settled": dict(index["settled"])}


def _read_round(path: Path, number: int, index: dict[str, Any]) -> Round:
    with safe_open(path, "numpy") as file:
        latents, seeds, outputs = (file.get_tensor(name) for name in ("latents", "seeds", "outputs"))
        notes = file.metadata()
    errors = {int(row): reason for row, reason in json.loads(notes["errors"]).items()}
    is_check = json.loads(notes["is_check"])
    kept = list(outputs) if is_check else _StoredOutputs(path, len(outputs))
    round_ = Round(is_check, latents, seeds, kept, errors)
    _verify(notes.get("sha256"), _round_checksum(round_, outputs, number, index), index)
    return round_


def _verify(stored: str | None, actual: str, index: dict[str, Any]) -> None:
    """Refuse a wrong checksum. One may be missing only from a log that was begun without any."""
    has_checksums = "sha256" in index or "space_sha256" in index
    if stored != actual and (stored is not None or has_checksums):
        raise ValueError("the checksum is wrong")


def _index_checksum(index: dict[str, Any]) -> str:
    return _sha256({key: value for key, value in index.items() if key != "sha256"})


def _round_checksum(round_: Round, outputs: np.ndarray, number: int, index: dict[str, Any]) -> str:
    """Return a checksum that holds only for this round, in this place, in this search."""
    arrays = digest(round_.latents, round_.seeds, outputs)
    return _sha256([index.get("sha256"), number, round_.is_check, round_.errors, arrays])


def _sha256(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
