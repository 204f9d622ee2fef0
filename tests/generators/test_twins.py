"""With its dependence turned off, each generator is its independent twin, at any settings."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from simlab import generators as g
from simlab.core.seeds import Stream
from simlab.engine.truth import Truth
from simlab.learners import LDA, LeastSquares
from simlab.losses import NAMED
from simlab.schemes import Plan

ERRORS = 5  # standard errors


@st.composite
def twins(draw):
    """Each dependent generator and its twin."""
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    p = draw(st.integers(1, 3))
    beta, noise, intercept = rng.normal(size=p), rng.uniform(1, 2), rng.uniform(-0.5, 0.5)
    size = draw(st.lists(st.integers(1, 6), min_size=1, max_size=3))
    apart = {"size": size, "input_share": 0}
    linear = g.Linear(p, beta, noise)
    # A field of no range is noise of variance 1.
    field = g.Spatial(1e-6, np.sqrt(noise**2 - 1), beta=beta, coordinates=False)
    return [
        (g.Clustered(p, beta, noise, group_sd=0, **apart), linear),
        (
            g.Clustered(p, beta, group_sd=0, classes="row", intercept=intercept, **apart),
            g.Logistic(p, beta, intercept=intercept),
        ),
        (
            g.Clustered(p, beta, size=size[0], input_share=0, classes="group"),
            g.GaussianMixture([-beta / 2, beta / 2]),
        ),
        (g.Autoregression([], noise, ahead=size[0], beta=beta), linear),
        (field, linear),
        (g.Shifted(linear, linear), linear),
    ]


@settings(max_examples=10)
@given(twins(), st.integers(0, 999))
def test_a_model_has_its_twins_true_error_in_every_deployment(pairs, seed):
    for dependent, twin in pairs:
        data = dependent.draw(np.random.default_rng(seed), 1, 120)  # classes of equal size
        learner = LDA() if data.classes else LeastSquares()
        models = learner.prepare(data).fit(Plan.full(1, data.n))
        losses = [NAMED["zero_one" if data.classes else "absolute"]]
        ours, theirs = (
            [
                Truth(each.law, data, 2000, Stream(seed, "truth"), range(1)).risks(models, losses)[
                    0
                ]
                for each in generator.deployments().values()
            ]
            for generator in (dependent, twin)
        )
        for risk in ours:
            allowed = ERRORS * np.hypot(risk.se, theirs[0].se) + 1e-6
            assert abs(risk.value - theirs[0].value) <= allowed, dependent


@settings(max_examples=10)
@given(twins(), st.integers(0, 999))
def test_rows_have_their_twins_moments_and_are_unrelated(pairs, seed):
    def products(generator, stream):
        """For each of 40 datasets, the mean products within a row and between adjacent rows."""
        data = generator.draw(np.random.default_rng([seed, stream]), 40, 120)
        rows = np.dstack([np.ones_like(data.y), data.y, data.X])
        # Groups of one class have the same label in adjacent rows, whatever their inputs share.
        means = [rows[data.y == k].mean(0) for k in range(data.classes)]
        apart = rows - np.array(means)[data.y] if data.classes else rows
        return np.hstack([rows.mT @ rows, apart[:, 1:].mT @ apart[:, :-1]]) / data.n

    for dependent, twin in pairs:
        ours, theirs = products(dependent, 0), products(twin, 1)
        se = np.sqrt((ours.var(0, ddof=1) + theirs.var(0, ddof=1)) / len(ours))
        assert (abs(ours.mean(0) - theirs.mean(0)) <= ERRORS * se + 1e-12).all(), dependent
