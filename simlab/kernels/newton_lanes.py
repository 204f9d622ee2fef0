"""The iteration of `newton` for two classes, on eight splits at a time.

The splits of a dataset share its design. A lane that finishes takes the next fit at once, so a slow
or separated fit holds up no other.
"""

import math
from typing import Any

import numpy as np

from simlab.core.data import Array
from simlab.core.status import REFIT, Status
from simlab.kernels import lanes
from simlab.kernels.cholesky import apply_lanes, invert_lanes
from simlab.kernels.jit import kernel, routine
from simlab.kernels.lanes import (
    WIDTH,
    as_exponent,
    copysign,
    fabs,
    fma,
    load,
    maximum,
    splat,
    store,
)
from simlab.kernels.newton import CONVERGED, FLAT, MOVING, RISE, STEPS
from simlab.kernels.thresholds import HESSIAN_TRACE
from simlab.kernels.tiles import (
    fill_lane,
    fma_three,
    gram_lanes,
    pad,
    read_lane,
    splat_three,
    store_three,
    three,
)

_EXP = tuple(1 / math.factorial(k) for k in range(12, -1, -1))
_ATANH = tuple(2 / k for k in range(25, 0, -2))
_ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves a whole number, plus 1023, in the lowest bits
_OK, _SEPARATED, _GOING = int(Status.OK), int(Status.SEPARATED), int(Status.NOT_CONVERGED)


@routine
def _polynomial(coefficients: Any, x: Any) -> Any:
    value = splat(coefficients[0])
    for k in range(1, len(coefficients)):
        value = fma(value, x, splat(coefficients[k]))
    return value


@routine
def exp(x: Any) -> Any:
    """For x <= 0. It stops falling at -200: smaller values would only slow the arithmetic."""
    x = maximum(x, splat(-200.0))
    rounded = fma(x, splat(1 / math.log(2)), splat(_ROUNDER))
    rest = fma(rounded - splat(_ROUNDER), splat(-math.log(2)), x)
    return _polynomial(_EXP, rest) * as_exponent(rounded)


@routine
def _evaluate(n: int, margins: Array, counts: Array, residuals: Array, weights: Array) -> Any:
    """The summed log loss, with each row's residual and its weight in the Hessian."""
    zero = splat(0.0)
    one = splat(1.0)
    loss = splat(0.0)
    for i in range(n):  # short loops let the processor overlap their rows
        store(weights, i, exp(zero - fabs(load(margins, i))))
    for i in range(n):
        odds = load(weights, i)
        t = odds / (odds + splat(2.0))  # log(1 + odds) = 2 atanh(t)
        row = fma(t, _polynomial(_ATANH, t * t), maximum(zero - load(margins, i), zero))
        loss = fma(load(counts, i), row, loss)
    for i in range(n):
        odds = load(weights, i)
        larger = one / (one + odds)
        counted = load(counts, i) * larger
        store(residuals, i, counted * maximum(odds, copysign(one, zero - load(margins, i))))
        store(weights, i, counted * larger * odds)
    return loss


@routine
def _descent(U: Array, residuals: Array, shift: Array, z: Array, step: Array) -> Any:
    """Put minus the gradient in `step`, and give the penalty."""
    penalty = splat(0.0)
    for j in range(U.shape[1]):
        gradient = load(shift, j) * load(z, j)
        store(step, j, splat(0.0) - gradient)
        penalty = fma(gradient, load(z, j), penalty)
    for j in range(0, U.shape[1], 3):
        summed = three(step, j)
        for i in range(len(U)):
            summed = fma_three(load(residuals, i), splat_three(U, i, j), summed)
        store_three(step, j, summed)
    return penalty * splat(0.5)


@routine
def _advance(U: Array, step: Array, counts: Array, weights: Array, margins: Array) -> Any:
    """Move the margins by a step, and give its curvature, and that times its size."""
    curvature = cubes = zero = splat(0.0)
    for i in range(len(U)):
        parts = zero, zero, zero
        for j in range(0, U.shape[1], 3):
            row = splat_three(U, i, j)
            factors = three(step, j)
            parts = (
                fma(row[0], factors[0], parts[0]),
                fma(row[1], factors[1], parts[1]),
                fma(row[2], factors[2], parts[2]),
            )
        move = parts[0] + parts[1] + parts[2]
        weight = load(weights, i)
        store(margins, i, load(margins, i) + move)
        variance = weight / maximum(load(counts, i), splat(1.0))
        part = weight * move * move
        curvature = curvature + part
        cubes = fma(part * fabs(move), splat(1.0) - variance - variance, cubes)
    return curvature, cubes


@routine
def _retreat(lane: int, rose: bool, step: Array, last: Array) -> None:
    """If the last step raised the objective, go back half of the way instead of taking `step`."""
    for j in range(lane, len(step), WIDTH):
        at = np.uintp(j)
        last[at] = last[at] / 2 if rose else step[at]
        step[at] = -last[at] if rose else step[at]


@routine
def _status(step_size: float, flat: bool) -> int:
    if step_size < CONVERGED:
        return _OK
    if step_size > MOVING and flat:
        return _SEPARATED
    return REFIT if np.isnan(step_size) else _GOING


@routine
def _sum(values: Array) -> float:
    """It compiles far sooner than numba's own."""
    result = 0.0
    for i in range(len(values)):
        result += values[i]
    return result


@kernel
def _fit_dataset(
    U: Array,
    train: Array,
    shifts: Array,
    penalised: Array,
    out: Array,
    status: Array,
    work: Any,
    state: Any,
) -> None:
    """U (n, d) holds each row times the sign of its class. Only `_GOING` fits are made."""
    counts, margins, residuals, weights, shift, z, step, last, sums, H = work
    n, d = U.shape
    path = len(penalised)
    fit, steps, best, rows, rose, zeros = state  # `fit` says which one each lane holds, or is -1
    waiting = 0
    busy = 0
    while True:
        for lane in range(WIDTH):
            while fit[lane] < 0 and waiting < len(status):
                if status[waiting] == _GOING:
                    fit[lane] = waiting
                    steps[lane] = 0
                    best[lane] = np.inf
                    rows[lane] = _sum(train[waiting // path])
                    fill_lane(counts, lane, train, waiting // path)
                    fill_lane(shift, lane, shifts, waiting % len(shifts))
                    fill_lane(z, lane, out, waiting)
                    fill_lane(margins, lane, zeros, 0)
                    busy += 1
                waiting += 1
        if not busy:
            return
        loss = _evaluate(n, margins, counts, residuals, weights)
        store(sums, 0, loss + _descent(U, residuals, shift, z, step))
        gram_lanes(U, weights, shift, H)
        invert_lanes(H, d)
        apply_lanes(H, step, d)
        for lane in range(WIDTH):
            rose[lane] = sums[lane] > best[lane] + RISE * rows[lane]
            best[lane] = best[lane] if rose[lane] else sums[lane]
            _retreat(lane, rose[lane], step, last)
        for j in range(d):
            store(z, j, load(z, j) + load(step, j))
        curvature, cubes = _advance(U, step, counts, weights, margins)
        store(sums, 0, curvature)
        store(sums, 1, cubes)
        for lane in range(WIDTH):
            at = fit[lane]
            if at < 0:
                continue
            flat = 0.0 if penalised[at % path] else FLAT * rows[lane]
            step_size = sums[WIDTH + lane] / max(sums[lane], 1e-300)
            if not rose[lane]:
                status[at] = _status(step_size, sums[lane] < flat)
            singular = steps[lane] == 0 and H[d * d * WIDTH + lane] > HESSIAN_TRACE
            if singular or steps[lane] == STEPS:
                status[at] = REFIT
            steps[lane] += 1
            if status[at] != _GOING:
                read_lane(z, lane, out, at)
                fit[lane] = -1
                busy -= 1


def newton_lanes(
    U: Array, y: Array, counts: Array, shifts: Array, penalised: Array, wanted: Array
) -> tuple[Array, Array]:
    """z (R, S, L, d) and statuses (R, S, L), for shifts (R, S or 1, L, d) and `wanted` (R, S)."""
    replicates, n, d = U.shape
    path = len(penalised)
    shifts = pad(shifts.reshape(replicates, -1, d), 1)
    wide = shifts.shape[2]
    signed = np.zeros((replicates, n, wide))
    np.multiply(U, 2.0 * y[..., None] - 1, out=signed[..., :d])
    z = np.zeros((replicates, wanted.shape[1] * path, wide))
    status = np.where(wanted.repeat(path, axis=1), np.int8(_GOING), np.int8(_OK))
    work = tuple(map(lanes.zeros, [n] * 4 + [wide] * 4 + [2, wide * wide + 1]))
    counts = np.require(counts, float, ["C", "W"])
    for r in range(replicates):
        numbers = (np.zeros(WIDTH, kind) for kind in (int, float, float, bool))
        state = np.full(WIDTH, -1), *numbers, np.zeros((1, n))
        _fit_dataset(signed[r], counts[r], shifts[r], penalised, z[r], status[r], work, state)
    z[status == REFIT] = 0  # it may not be finite
    return z.reshape(*wanted.shape, path, wide)[..., :d], status.reshape(*wanted.shape, path)
