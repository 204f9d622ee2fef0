"""Normal probabilities and integrals behind the true error of a linear rule."""

from functools import cache

import numpy as np
from scipy import special

from simlab.core.data import Array
from simlab.core.risk import panel_rule

BELL = np.array([-8, -5.25, -3.25, -1.5, 0, 1.5, 3.25, 5.25, 8])
_TERMS = 12  # of the mixture that stands for the logistic function


def standard_score(mean: Array, sd: Array, tie: Array | bool = False) -> Array:
    """h such that Phi(h) = P(N(mean, sd^2) > 0). A constant 0 counts as positive where `tie`."""
    with np.errstate(over="ignore"):
        h = np.clip(mean / np.maximum(sd, 1e-300), -40, 40)
    return np.where((sd == 0) & (mean == 0), np.where(tie, 40.0, -40.0), h)


def bivariate_cdf(h: Array, k: Array, rho: Array) -> Array:
    """P(U < h, V < k) for standard normals with correlation rho in [-1, 1], by Owen's T."""
    h, k = (np.where(np.abs(each) < 1e-30, 1e-30, each) for each in (h, k))
    rho = np.clip(rho, -1, 1)
    root = np.maximum(np.sqrt((1 - rho) * (1 + rho)), 1e-30)
    wedges = special.owens_t(h, (k - rho * h) / (h * root))
    wedges += special.owens_t(k, (h - rho * k) / (k * root))
    return np.clip((special.ndtr(h) + special.ndtr(k) - (h * k < 0)) / 2 - wedges, 0, 1)


def normal_rule(knots: Array, order: int) -> tuple[Array, Array]:
    """Nodes (..., m) and weights for E f(z), with z normal and f smooth between the knots."""
    bell = np.broadcast_to(BELL, (*knots.shape[:-1], len(BELL)))
    edges = np.sort(np.concatenate([bell, knots.clip(BELL[0], BELL[-1])], axis=-1))
    z, weights = panel_rule(edges, order)
    weights *= np.exp(-z * z / 2)
    return z, weights / weights.sum(-1, keepdims=True)


def knots_at(values: Array, mean: Array, slope: Array) -> Array:
    """(..., k): the z at which mean + slope z takes these values."""
    return (values - mean[..., None]) / np.where(slope == 0, 1e-150, slope)[..., None]


@cache
def logistic_mixture() -> tuple[Array, Array]:
    """Weights w and scales s with expit(t) = sum of w Phi(t / s), to 1e-9 for every t.

    A logistic variable is a normal one whose SD is twice a Kolmogorov variable. This is the Gauss
    rule for the logarithm of that SD.
    """
    log_x = np.linspace(np.log(0.19), np.log(5), 200)
    x = np.exp(log_x)
    k = np.arange(1, 41)[:, None]
    density = (-((-1) ** k) * (k * x) ** 2 * np.exp(-2 * (k * x) ** 2)).sum(0)
    basis = np.linalg.qr(np.sqrt(density)[:, None] * np.vander(log_x, _TERMS, increasing=True))[0]
    nodes, vectors = np.linalg.eigh(basis.T * log_x @ basis)
    return vectors[0] ** 2, 2 * np.exp(nodes)
