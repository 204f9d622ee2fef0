"""The shorter compiler gives what numba's own does, and neither leaks nor frees an array early."""

import gc
import itertools
import sys
import weakref

import numba
import numpy as np
import pytest

from simlab.kernels.compiler import Kernel


@Kernel
def first_row(A):
    return A[0]


@Kernel
def doubled(x):
    return 2 * x


def views(A):
    total = 0.0
    for row in A:
        total += row[1:][0]
    return total


def overlapping(A):
    A[0, 1:] = A[0, :-1]
    return A[0, 2]


def returned(A):
    return first_row(A)[1]


def allocating(A):
    return doubled(A[1])[2]


@pytest.mark.parametrize("function", [views, overlapping, returned, allocating])
def test_references_balance(function):
    A = np.arange(6.0).reshape(2, 3)
    compiled = Kernel(function)
    assert compiled(A.copy()) == function(A.copy())
    before = sys.getrefcount(A)
    compiled(A)
    assert sys.getrefcount(A) == before


def test_a_returned_view_keeps_its_array():
    A = np.ones((2, 3))
    alive = weakref.ref(A)
    row = first_row(A)
    del A
    assert alive() is not None
    del row
    assert alive() is None


def test_min_and_max_are_numbas():
    def extremes(a, b):
        return min(a, b), max(a, b), max(a, 1), min(3, 2)

    ours, theirs = Kernel(extremes), numba.njit(extremes)
    for pair in itertools.product([np.nan, -0.0, 0.0, 2.5, -np.inf], repeat=2):
        assert repr(ours(*pair)) == repr(theirs(*pair))


def test_a_callee_is_translated_once_for_all_constants():
    tripled = Kernel(lambda x: 3 * x)
    assert Kernel(lambda x: tripled(1) + tripled(2) + tripled(x))(4) == 21
    assert len(tripled.callee.signatures) == 1
    assert not tripled.signatures


@pytest.mark.parametrize("collects", [True, False])
def test_compiling_leaves_the_garbage_collector_as_it_was(collects):
    try:
        if not collects:
            gc.disable()
        assert Kernel(lambda x: x + 1)(1) == 2
        assert gc.isenabled() == collects
        with pytest.raises(numba.TypingError):
            Kernel(lambda x: x.missing)(1)
        assert gc.isenabled() == collects
    finally:
        gc.enable()


@pytest.mark.parametrize("freezes", [True, False])
def test_compiling_leaves_frozen_what_was_frozen_and_no_more(freezes):
    try:
        if freezes:
            gc.freeze()
        frozen = gc.get_freeze_count()
        assert Kernel(lambda x: x + 1)(1) == 2
        assert frozen / 2 <= gc.get_freeze_count() <= frozen
    finally:
        gc.unfreeze()
