"""SciPy's matrices as the kernels take them."""

import numpy as np

from meshstream_shared.arrays.sparse import Sparse


def from_scipy(matrix):
    rows = matrix.tocsr()
    return Sparse(
        rows.indptr.astype(np.int64), rows.indices.astype(np.uint32), rows.data.astype(np.float32)
    )
