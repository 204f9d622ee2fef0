import numpy as np
import pytest

from simlab.kernels.centring import unit_columns, with_intercept


@pytest.mark.parametrize("n", [2, 64, 150])
@pytest.mark.parametrize("p", [1, 8, 24, 25, 50])
def test_centred_designs_equal_numpys(n, p):
    rng = np.random.default_rng(p)
    X = rng.normal(size=(3, n, p))
    X[1, :, -1] = 0.1
    counts = rng.integers(1, 4, (3, n)).astype(float)
    centre = np.average(X, 1, np.broadcast_to(counts[..., None], X.shape))
    design = np.dstack([np.ones((3, n)), X - centre[:, None]]) * np.sqrt(counts)[..., None]
    for found, expected in zip(with_intercept(X, counts), (design, centre), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-13)

    U, lengths, centre = unit_columns(X)
    design = np.dstack([np.ones((3, n)), X - X.mean(1, keepdims=True)])
    np.testing.assert_allclose(lengths, np.linalg.norm(design, axis=1), atol=1e-12)
    np.testing.assert_allclose(U * lengths[:, None], design, atol=1e-13)
    np.testing.assert_allclose(centre, X.mean(1), atol=1e-13)
    assert lengths[1, -1] == 0 and not U[1, :, -1].any()
