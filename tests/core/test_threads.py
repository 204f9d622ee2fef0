"""Fits get one BLAS thread, whatever the caller has set."""

import numpy as np
import pytest
from small_studies import small
from threadpoolctl import ThreadpoolController, threadpool_limits

import simlab as sl
from simlab.estimators import KFold
from simlab.testing import check_learner

BLAS = ThreadpoolController().select(user_api="blas")
X = np.random.default_rng(0).normal(size=(30, 3))


def threads():
    return {pool.num_threads for pool in BLAS.lib_controllers}


@pytest.mark.skipif(not BLAS.lib_controllers, reason="needs a BLAS whose threads can be set")
@pytest.mark.parametrize(
    "call",
    [
        lambda model: small(learners=model).run(workers=1),
        lambda model: sl.estimate(X[:, 1:], X[:, 0], model, KFold(3)),
        check_learner,
    ],
    ids=["study", "estimate", "check_learner"],
)
def test_fits_have_one_thread_and_the_callers_limit_comes_back(call):
    seen = set()

    class Watching:
        def fit(self, X, y):
            seen.update(threads())

        def predict(self, X):
            return np.zeros(len(X))

    with threadpool_limits(2, "blas"):
        call(Watching())
        assert threads() == {2}
    assert seen == {1}
