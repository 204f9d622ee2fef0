from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from simlab.advice.copula import Copula
from simlab.advice.lookalikes import lookalikes
from simlab.core.identity.fingerprint import fingerprint
from simlab.engine.scenario import Scenario
from simlab.learners import Ridge
from simlab.tables import from_frame

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(size=(60, 3)), columns=["a", "b", "y"])
ROWS = np.arange(60)


def drawn(law):
    data = Scenario(law, 20, seed=0, test_points=40).data(range(2))
    return np.dstack([data.X, data.y])


@pytest.mark.parametrize("units", [{}, {"groups": ROWS // 5}, {"times": ROWS}])
def test_rounding_in_the_fitted_models_changes_no_draw(units, monkeypatch):
    table = replace(from_frame(FRAME, "y"), **units)
    exact = lookalikes(table)
    correlated = Copula.correlated
    monkeypatch.setattr(Copula, "correlated", lambda *given: correlated(*given) * (1 + 1e-14))
    monkeypatch.setattr("simlab.advice.responses.Ridge", lambda path: Ridge(path * (1 + 1e-13)))
    rounded = lookalikes(table)
    for label, law in exact.items():
        assert fingerprint(rounded[label]) != fingerprint(law)
        np.testing.assert_allclose(drawn(rounded[label]), drawn(law), atol=1e-6)
    first, second, *_ = exact.values()
    assert not np.allclose(drawn(first)[..., 0], drawn(second)[..., 0])
