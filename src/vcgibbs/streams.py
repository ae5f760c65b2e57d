"""Random streams named by what they are for."""

import hashlib

import numpy as np


def stream(seed: int, *identity: object) -> np.random.Generator:
    """A generator that depends on the seed and the identity, and on nothing else that is run."""
    name = "/".join(map(str, (seed, *identity)))
    return np.random.default_rng(int.from_bytes(hashlib.sha256(name.encode()).digest()))
