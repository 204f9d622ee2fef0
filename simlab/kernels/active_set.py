"""An active-set method for min |y - X b|^2 / 2 + penalty |b|_1 (Osborne, Presnell and Turlach).

With the active columns and their signs fixed, the solution is linear in the penalty. The method
moves towards it, drops a column whose slope reaches zero on the way, and admits columns that break
the optimality conditions until none does. Each admission lowers the objective, so ties cannot
make it cycle.

A holds the p columns and then y. B holds a basis of the active columns (see `gram_schmidt`) and
ends with three more rows, each a residual followed by minus its slopes: that of least squares on
the active columns, its change for each unit of penalty, and their sum at the current penalty.
"""

import numpy as np

from simlab.core.data import Array
from simlab.kernels.gram_schmidt import add, clear, dot, dots, orthogonalise, put, subtract
from simlab.kernels.jit import kernel, routine

_BASE, _RATE, _NOW = 1, 2, 3  # counted from the end of B
_SIGN, _SLOPE, _WORK = 0, 1, 2  # the rows of `slots`
_ROUNDING = 1e-13  # of an inner product, beside the lengths of its two vectors
_SLACK = 1e-10  # of the optimality conditions, beside the penalty


@routine
def _restart(A: Array, B: Array) -> None:
    clear(B, len(B) - _BASE)
    clear(B, len(B) - _RATE)
    put(B, len(B) - _BASE, 1.0, A, len(A) - 1, A.shape[1])


@routine
def _append(B: Array, d: int, size: int, length: float, slots: Array) -> None:
    """Take the orthogonalised row B[size] into the basis."""
    used = d + size + 1
    rate = 0.0
    put(B, size, 1 / length, B, size, used)
    for slot in range(size + 1):
        rate += slots[_SIGN, slot] * B[size, np.uintp(d + slot)]
    add(B, len(B) - _BASE, -dot(B, size, B, len(B) - _BASE, d), B, size, used)
    add(B, len(B) - _RATE, rate, B, size, used)


@routine
def _drop(A: Array, B: Array, active: Array, slots: Array, size: int, slot: int) -> None:
    """Remove the column in `slot`, whose place the last of the `size` takes."""
    d = A.shape[1]
    last = size - 1
    now = len(B) - _NOW
    used = d + size
    at = d + slot
    square = 0.0
    for k in range(size):
        square += B[k, at] ** 2
    worst = square * dot(A, active[slot], A, active[slot], d)
    active[slot] = active[last]
    slots[_SIGN, slot] = slots[_SIGN, last]
    slots[_SLOPE, slot] = slots[_SLOPE, last]
    if worst > 1e6:  # it was nearly dependent: updating would keep the errors of huge weights
        _restart(A, B)
        for k in range(last):
            _append(B, d, k, orthogonalise(A, active[k], k, B, k, slots[_WORK]), slots)
        return
    norm = np.copysign(np.sqrt(square), B[last, at])
    clear(B, now)
    for k in range(size):  # the one direction that needs this column
        add(B, now, B[k, at] / norm, B, k, used)
    for row in (len(B) - _BASE, len(B) - _RATE):
        add(B, row, -B[row, at] / norm, B, now, used)
        B[row, at] = B[row, d + last]
        B[row, d + last] = 0.0
    add(B, now, 1.0, B, last, used)
    for k in range(last):  # a Householder reflection takes it out of the rest
        add(B, k, -B[k, at] / (norm + B[last, at]), B, now, used)
        B[k, at] = B[k, d + last]
        B[k, d + last] = 0.0


@routine
def _advance(slots: Array, size: int, limit: float) -> tuple[float, int]:
    """Move the slopes by up to `limit` times the work row, stopping where one reaches zero.

    Gives the step and that slot, or -1. Without a limit or such a slot, nothing moves.
    """
    step = limit
    blocking = -1
    for slot in range(size):
        fall = -slots[_SIGN, slot] * slots[_WORK, slot]
        room = max(slots[_SIGN, slot] * slots[_SLOPE, slot], 0.0)
        if fall > 0 and room < step * fall:
            step = room / fall
            blocking = slot
    if step < np.inf:
        for slot in range(size):
            slots[_SLOPE, slot] += step * slots[_WORK, slot]
    return step, blocking


@routine
def _descend(A: Array, B: Array, active: Array, slots: Array, size: int, penalty: float) -> int:
    """Solve the problem on the active columns. Gives how many of them stay."""
    d = A.shape[1]
    now = len(B) - _NOW
    while True:
        put(B, now, 1.0, B, len(B) - _BASE, d + size)
        add(B, now, penalty, B, len(B) - _RATE, d + size)
        for slot in range(size):
            slots[_WORK, slot] = -B[now, np.uintp(d + slot)] - slots[_SLOPE, slot]
        blocking = _advance(slots, size, 1.0)[1]
        if blocking < 0:
            return size
        _drop(A, B, active, slots, size, blocking)
        size -= 1


@routine
def _admit(
    A: Array, B: Array, active: Array, slots: Array, size: int, j: int, sign: float, floor: float
) -> int:
    """Make column j active. Gives the new size, or -1 if it lies in their span and cannot help."""
    d = A.shape[1]
    slope = 0.0
    length = orthogonalise(A, j, size, B, size, slots[_WORK])
    if length <= floor or size == len(active):
        # Trading active columns for this one keeps the fit and lowers the penalty.
        change = 1.0
        for slot in range(size):
            slots[_WORK, slot] = sign * B[size, d + slot]
            change += slots[_SIGN, slot] * slots[_WORK, slot]
        if not change < -_SLACK:
            return -1
        step, blocking = _advance(slots, size, np.inf)
        _drop(A, B, active, slots, size, blocking)
        size = size - 1
        slope = sign * step
        length = orthogonalise(A, j, size, B, size, slots[_WORK])
    active[size] = j
    slots[_SIGN, size] = sign
    slots[_SLOPE, size] = slope
    _append(B, d, size, length, slots)
    return size + 1


@routine
def _optimise(
    A: Array,
    B: Array,
    active: Array,
    slots: Array,
    size: int,
    penalty: float,
    lengths: Array,
    floors: Array,
    signs: Array,
    waiting: Array,
) -> tuple[int, bool]:
    """Solve at one penalty, from any start. Gives the size, and whether the steps sufficed.

    `signs` (p,) receives the sign of each column whose correlation reaches the penalty, else 0.
    """
    d = A.shape[1]
    p = len(A) - 1
    now = len(B) - _NOW
    base = len(B) - _BASE
    for _ in range(100 + 10 * len(active)):
        scale = lengths[p]
        if dot(B, base, B, base, d) < (_ROUNDING * scale) ** 2:
            put(B, base, 0.0, B, base, d)  # an exact fit: let no rounding drown a tiny penalty
            scale = 0.0
        size = _descend(A, B, active, slots, size, penalty)
        noise = _ROUNDING * (scale + np.sqrt(dot(B, now, B, now, d)))
        for j in range(p):
            signs[j] = 0
        for slot in range(size):
            signs[active[slot]] = slots[_SIGN, slot]
        count = 0
        moved = False
        for j in range(p):
            waiting[count] = j
            count += signs[j] == 0 and lengths[j] > floors[j]
        while count:  # only the columns that still break the conditions are looked at again
            kept = 0
            best = 0
            strongest = 0.0
            dots(A, waiting, count, B, now, d, slots[_WORK])
            for i in range(count):
                j = waiting[i]
                correlation = slots[_WORK, i]
                slack = _SLACK * penalty + noise * lengths[j]
                if abs(correlation) > penalty - 4 * slack:
                    signs[j] = np.sign(correlation)
                if abs(correlation) > penalty + slack:
                    if abs(correlation) > abs(strongest):
                        best = kept
                        strongest = correlation
                    waiting[kept] = j
                    kept += 1
            if not kept:
                break
            j = waiting[best]
            count = kept - 1
            waiting[best] = waiting[count]
            grown = _admit(A, B, active, slots, size, j, np.sign(strongest), floors[j])
            if grown >= 0:
                size = _descend(A, B, active, slots, grown, penalty)
                moved = True
        if not moved:
            return size, True
    return size, False


@routine
def _stationary(
    A: Array, B: Array, active: Array, slots: Array, size: int, penalty: float, lengths: Array
) -> bool:
    """Check the active columns' conditions on a residual computed afresh from the slopes."""
    d = A.shape[1]
    now = len(B) - _NOW
    scale = lengths[-1]
    put(B, now, 1.0, A, len(A) - 1, d)
    subtract(B, now, slots[_SLOPE], A, active, size, d)
    dots(A, active, size, B, now, d, slots[_WORK])
    for slot in range(size):
        scale += 1e-3 * abs(slots[_SLOPE, slot]) * lengths[active[slot]]
    for slot in range(size):
        violation = slots[_WORK, slot] - penalty * slots[_SIGN, slot]
        if not abs(violation) <= 1e-9 * scale * lengths[active[slot]]:
            return False
    return True


@kernel
def solve_paths(
    columns: Array,
    floors: Array,
    penalties: Array,
    order: Array,
    B: Array,
    slopes: Array,
    signs: Array,
    solved: Array,
) -> None:
    """Fill the zeroed `slopes` and `signs` (N, L, p), and `solved` (N, L).

    `order` lists the `penalties` (N, L) from the largest down. B has four rows more than the
    largest possible rank, and room for d numbers and that many slots in each.
    """
    p = slopes.shape[2]
    d = columns.shape[2]
    most = len(B) - 4
    active = np.empty(most, np.int64)
    waiting = np.empty(p + 1, np.int64)
    slots = np.empty((3, p + 4))
    lengths = np.empty(p + 1)
    for at in range(len(columns)):
        A = columns[at]
        floor = floors[at]
        size = 0
        penalty = 0.0
        finite = True
        _restart(A, B)
        for j in range(p + 1):
            lengths[j] = np.sqrt(dot(A, j, A, j, d))
            finite &= lengths[j] < np.inf
            if j < p:
                penalty = max(penalty, abs(dot(A, j, A, p, d)))
        for value in order:
            if not finite:
                slopes[at, value, 0] = np.nan
                continue
            target = min(penalties[at, value], 1e300)
            reached = False
            done = False
            while not reached:  # a long leap would admit many columns only to drop them
                reached = penalty / 2 <= target
                penalty = max(target, penalty / 2)
                size, done = _optimise(
                    A, B, active, slots, size, penalty, lengths, floor, signs[at, value], waiting
                )
            solved[at, value] = done and _stationary(A, B, active, slots, size, penalty, lengths)
            for slot in range(size):
                slopes[at, value, active[slot]] = slots[_SLOPE, slot]
