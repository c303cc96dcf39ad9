import numpy as np
import pytest
from scipy import sparse

from wordbench import all_dots, row_dots, row_norms
from wordbench.embedding import geometry

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize("rows", [(0, 5), (1, 24), (60, 70)])
@pytest.mark.parametrize("skew", [0.1, 1, 20])
def test_sparse_dots_equal_dense_ones_however_full_the_columns_are(rows, skew, monkeypatch):
    monkeypatch.setattr(geometry, "_BLOCK_CELLS", 1000)
    random, fill = np.random.default_rng(0), np.linspace(0, 1, 90) ** skew
    left, right = (random.standard_normal((n, 90), np.float32) * (random.random((n, 90)) < fill) for n in rows)
    np.testing.assert_allclose(all_dots(sparse.csr_array(left), sparse.csr_array(right)), left @ right.T, atol=1e-4)


@pytest.mark.parametrize("shape", [(0, 4), (3, 1), (40, 30)])
def test_sparse_norms_and_row_dots_equal_dense_ones_with_unsorted_cells_and_empty_rows(shape):
    random = np.random.default_rng(0)
    full = [random.standard_normal(shape, np.float32) * (random.random(shape) < 0.08) for _ in range(2)]
    order = random.permutation(shape[1])
    left, right = (sparse.csr_array(matrix)[:, order] for matrix in full)
    np.testing.assert_allclose(row_norms(left), np.linalg.norm(full[0], axis=1), rtol=1e-6)
    for other in (right, right.toarray()):
        np.testing.assert_allclose(row_dots(left, other), (full[0] * full[1]).sum(axis=1), atol=1e-6)
