import numpy as np
import pytest
from scipy import sparse

from wordbench import all_dots
from wordbench.embedding import geometry


@pytest.mark.parametrize("rows", [(0, 5), (1, 24), (60, 70)])
@pytest.mark.parametrize("skew", [0.1, 1, 20])
def test_sparse_dots_equal_dense_ones_however_full_the_columns_are(rows, skew, monkeypatch):
    monkeypatch.setattr(geometry, "_BLOCK_CELLS", 1000)
    random, fill = np.random.default_rng(0), np.linspace(0, 1, 90) ** skew
    left, right = (random.standard_normal((n, 90), np.float32) * (random.random((n, 90)) < fill) for n in rows)
    np.testing.assert_allclose(all_dots(sparse.csr_array(left), sparse.csr_array(right)), left @ right.T, atol=1e-4)
