"""Telling whether stored numbers come from a machine that rounds as this one does."""

import hashlib
from functools import cache

import numpy as np
from llvmlite import binding


@cache
def arithmetic() -> str:
    """A digest of how this machine rounds: its processor, and the bits of a few calculations."""
    A = np.random.default_rng(0).normal(size=(24, 24))
    results = A @ A, A @ A[0], np.linalg.solve(A, A.T), np.exp(A), np.sin(A), np.log(np.abs(A))
    bits = b"".join(each.tobytes() for each in results)
    return hashlib.sha256(bits + binding.get_host_cpu_name().encode()).hexdigest()[:16]
