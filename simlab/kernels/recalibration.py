"""Weighted logistic regressions on one score, by Newton's method with step halving."""

import numpy as np

from simlab.core.data import Array
from simlab.kernels.jit import kernel, routine

LEAST_OVERLAP = 1e-9  # log odds within so narrow a range differ by rounding alone
_TOLERANCE = 1e-12  # of the gradient, as a share of the sum of the residuals' sizes
_LONGEST_STEP = 20.0
_STEPS = 200


@kernel
def recalibrate(score: Array, negative: Array, positive: Array, free_slope: bool) -> Array:
    """(N, 2): the intercept and slope, from scores (N, m) and the weight of each class at them.

    The slope is held at 1 unless it is free. Both are NaN where the likelihood has no single
    maximum: a class is absent, or the slope is free and the classes' scores do not overlap.
    """
    lines = np.full((len(score), 2), np.nan)
    for at in range(len(score)):
        s, w0, w1 = score[at], negative[at], positive[at]
        of_negative, of_positive = s[w0 > 0], s[w1 > 0]
        if len(of_negative) == 0 or len(of_positive) == 0 or np.isnan(s.sum()):
            continue
        if not free_slope:
            lines[at] = _newton(s, w0, w1, 0.0, 1.0, False)
            continue
        overlap = min(of_negative.max() - of_positive.min(), of_positive.max() - of_negative.min())
        if overlap > LEAST_OVERLAP:
            shares = (w0 + w1) / (w0 + w1).sum()
            mean = (shares * s).sum()
            sd = np.sqrt((shares * (s - mean) ** 2).sum())
            a, b = _newton((s - mean) / sd, w0, w1, np.log(w1.sum() / w0.sum()), 0.0, True)
            lines[at] = a - b * mean / sd, b / sd
    return lines


@routine
def _newton(
    s: Array, w0: Array, w1: Array, a: float, b: float, free_slope: bool
) -> tuple[float, float]:
    least = np.inf
    step_a = 0.0
    step_b = 0.0
    for _ in range(_STEPS):
        deviance, size, g_a, g_b, h_aa, h_ab, h_bb = _derivatives(s, w0, w1, a, b)
        if deviance > least * (1 + 1e-12):
            step_a, step_b = step_a / 2, step_b / 2
            a, b = a - step_a, b - step_b
            continue
        least = deviance
        if free_slope:
            gradient = max(abs(g_a), abs(g_b))
            determinant = h_aa * h_bb - h_ab * h_ab
            step_a = (h_bb * g_a - h_ab * g_b) / determinant
            step_b = (h_aa * g_b - h_ab * g_a) / determinant
        else:
            gradient = abs(g_a)
            step_a = g_a / h_aa
        length = max(abs(step_a), abs(step_b))
        if gradient <= _TOLERANCE * size or length <= _TOLERANCE * (abs(a) + abs(b)):
            return a, b
        shrink = min(1.0, max(_LONGEST_STEP, abs(b)) / length)
        step_a, step_b = shrink * step_a, shrink * step_b
        a, b = a + step_a, b + step_b
    return np.nan, np.nan


@routine
def _derivatives(s: Array, w0: Array, w1: Array, a: float, b: float) -> tuple[float, ...]:
    """Half the deviance, the sum of the residuals' sizes, the gradient and the Hessian."""
    deviance = size = g_a = g_b = h_aa = h_ab = h_bb = 0.0
    for i in range(len(s)):
        weight = w0[i] + w1[i]
        if weight == 0:
            continue
        logit = a + b * s[i]
        odds = np.exp(-abs(logit))
        likelier, other = 1 / (1 + odds), odds / (1 + odds)
        p, q = (likelier, other) if logit > 0 else (other, likelier)
        deviance += weight * np.log1p(odds) + abs(logit) * (w0[i] if logit > 0 else w1[i])
        size += w1[i] * q + w0[i] * p
        residual = w1[i] * q - w0[i] * p
        curvature = weight * p * q
        g_a += residual
        g_b += residual * s[i]
        h_aa += curvature
        h_ab += curvature * s[i]
        h_bb += curvature * s[i] * s[i]
    return deviance, size, g_a, g_b, h_aa, h_ab, h_bb
