"""Counter-based randomness: a draw depends on who asks and why, never on what was drawn before.

So adding a flight or closing a lane changes nobody else's arrival, tastes or service times.
"""

import hashlib
from enum import IntEnum

import numpy as np
from scipy.special import ndtri

from terminal_sim.jit import rule


class Purpose(IntEnum):
    SEAT_TAKEN = 1
    SHOW_UP = 2
    TYPE = 3
    ENTRANCE = 4
    TASTE_FOR_TIME = 5
    TASTE_FOR_QUEUE = 6
    SERVICE = 9
    TRAIT = 10
    PARTY_SIZE = 11
    REJECTION = 12
    LAST_BAG = 13
    MEMBER = 14


_NORMAL_BITS = 12
_NORMALS = ndtri((np.arange(1 << _NORMAL_BITS) + 0.5) / (1 << _NORMAL_BITS)).astype(np.float32)


def key_of(*names: object) -> np.uint64:
    """Returns a key that is the same in every process and release."""
    digest = hashlib.blake2b("\n".join(map(str, names)).encode(), digest_size=8).digest()
    return np.uint64(int.from_bytes(digest, "little"))


@rule
def subkey(key: np.uint64, part: int | np.uint64) -> np.uint64:
    """Returns SplitMix64's output for the `part`-th number of the stream that starts at `key`."""
    bits = key + np.uint64(part) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@rule
def uniform(key: np.uint64, purpose: Purpose) -> float:
    """Returns a number in [0, 1)."""
    return float(subkey(key, purpose.value) >> np.uint64(11)) * 2.0**-53


@rule
def normal(key: np.uint64, purpose: Purpose) -> float:
    """Returns one of 4,096 equally likely quantiles of the standard normal, which reach to 3.7."""
    return normal_for(key, purpose.value)


@rule
def normal_for(key: np.uint64, part: int | np.uint64) -> float:
    """Returns such a number for one of many things, such as a facility with its key."""
    return np.float64(_NORMALS[subkey(key, part) >> np.uint64(64 - _NORMAL_BITS)])
