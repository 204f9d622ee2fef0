"""Choosing one candidate of a path by its estimated error."""

from collections.abc import Sequence

import numpy as np

from simlab.core.data import Array

_TIE = 1e-10  # estimates this close, relatively, differ by rounding alone


def simplest_first(ranks: Array) -> Array:
    """Positions in order of simplicity. If any rank is NaN, the path's own order stands."""
    return np.arange(len(ranks)) if np.isnan(ranks).any() else np.argsort(ranks, kind="stable")


def choose(errors: Array, ranks: Array, se: Array | float = 0.0) -> tuple[Array, Array]:
    """The simplest candidate whose error (..., L) is within the best one's `se` of the least.

    Gives its position (...), and whether there is one: an error that is not finite is never chosen.
    """
    order = simplest_first(ranks)
    usable = np.isfinite(errors)[..., order]
    values = np.where(usable, errors[..., order], np.inf)
    least = values.min(-1, keepdims=True)
    tied = least + _TIE * abs(least)
    best = order[(values <= tied).argmax(-1, keepdims=True)]
    allowance = np.take_along_axis(np.broadcast_to(se, errors.shape), best, -1)
    within = usable & (values <= tied + allowance)
    return order[within.argmax(-1)], within.any(-1)


def dense_ranks(keys: Sequence[tuple[float, ...]]) -> list[int]:
    """Each key's place among the distinct ones, from 0 for the least."""
    places = {key: place for place, key in enumerate(sorted(set(keys)))}
    return [places[key] for key in keys]
