import numpy as np
import pytest

from simlab.core.data import gather
from simlab.kernels.row_products import delete_rows, predict_blocks
from simlab.kernels.triangles import block_moments, gram, times_upper, whole_moments


@pytest.mark.parametrize("n", [1, 2, 3, 40, 700])
def test_products_equal_numpys_at_every_width(n):
    rng = np.random.default_rng(n)
    for d in range(1, 70):
        Z, T = rng.normal(size=(3, n, 2 * d))[..., ::2], np.triu(rng.normal(size=(3, d, d)))
        y = rng.normal(size=(3, n))
        lower, moments = whole_moments(Z, y)
        np.testing.assert_allclose(lower, np.tril(Z.mT @ Z), atol=1e-11)
        np.testing.assert_allclose(moments, y[:, None] @ Z, atol=1e-11)
        np.testing.assert_allclose(gram(Z), Z.mT @ Z, atol=1e-11)
        some = np.arange(0, n, 3)
        np.testing.assert_allclose(gram(Z, some), Z[:, some].mT @ Z[:, some], atol=1e-11)
        np.testing.assert_allclose(times_upper(Z, T), Z @ T, atol=1e-12)


@pytest.mark.parametrize("d", [1, 3, 7, 8, 9, 21, 67])
@pytest.mark.parametrize("m", [1, 25, 128, 300])
def test_sums_over_padded_blocks_equal_numpys(d, m):
    rng = np.random.default_rng(d)
    U, y, z = (rng.normal(size=shape) for shape in [(2, 300, d), (2, 300), (2, 3, 4, d)])
    rows = rng.random((2, 3, 300)).argsort()[..., :m]
    rows[0, 1, m // 3 :] = -1
    blocks = gather(U, rows) * (rows >= 0)[..., None]
    grams, moments, squares = block_moments(U, y, rows)
    held = y[np.arange(len(y))[:, None, None], rows] * (rows >= 0)
    np.testing.assert_allclose(squares, np.square(held).sum(2))
    np.testing.assert_allclose(np.tril(grams), np.tril(blocks.mT @ blocks), atol=1e-11)
    np.testing.assert_allclose(moments, (gather(y, rows)[..., None] * blocks).sum(2), atol=1e-11)
    predictions = predict_blocks(U, z, np.full((2, 1), 5.0), rows)
    np.testing.assert_allclose(predictions, 5 + z @ gather(U, rows).mT, atol=1e-11)


@pytest.mark.parametrize("d", [1, 8, 21, 25, 67])
@pytest.mark.parametrize("splits", [1, 9, 64, 150])
def test_deleting_single_rows_equals_the_formula(d, splits):
    rng = np.random.default_rng(d)
    U, y, z = (rng.normal(size=shape) for shape in [(2, 150, d), (2, 150), (2, 3, d)])
    weights, base, level = rng.random((2, 3, d)), np.array([1.0, 0.0]), np.array([[5.0], [-2.0]])
    rows = rng.random((2, 150)).argsort()[:, :splits]
    predictions, _, inverses = delete_rows(U, weights, base, z, y, level, rows)
    held, responses = gather(U, rows[:, None])[:, 0].mT, gather(y, rows[:, None])
    diagonal = base[:, None, None] + weights @ np.square(held)
    residuals = base[:, None, None] * (responses - level[:, None]) + z @ held
    np.testing.assert_allclose(inverses, 1 / diagonal)
    np.testing.assert_allclose(predictions, responses - residuals / diagonal)
