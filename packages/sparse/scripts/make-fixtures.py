"""Writes the files in ../fixtures with SciPy. The tests state the same values on their own."""

from pathlib import Path

import numpy as np
from scipy import sparse

folder = Path(__file__).parent.parent / "fixtures"
dense = np.array([[0, 1, 0, 2], [0, 0, 0, 0], [3, 0, 4, 0]])

# The entries are in no order, and two of them make up the 2.
coo = sparse.coo_array(([4, 0.5, 3, 1, 1.5], ([2, 0, 2, 0, 0], [2, 3, 0, 1, 3])), dense.shape)

wide = sparse.csr_array(dense.astype("complex64"))
wide.indices, wide.indptr = wide.indices.astype("int64"), wide.indptr.astype("int64")

for name, matrix in {
    "csr": sparse.csr_array(dense.astype("float64")),
    "csc": sparse.csc_array(dense.astype("int64")),
    "coo": coo,
    "int64-indices": wide,
    "no-entries": sparse.csc_array((2, 3), dtype="bool"),
    "bsr": sparse.bsr_array(dense),
    "dia": sparse.dia_array(dense),
    "vector": sparse.csr_array(dense[0]),
    "cube": sparse.coo_array(dense.reshape(3, 2, 2)),
}.items():
    sparse.save_npz(folder / f"{name}.npz", matrix)

sparse.save_npz(folder / "plain-matrix.npz", sparse.csr_matrix(dense.astype("float32")), compressed=False)

# load_npz also takes a matrix's coordinates as one array, and its format as a str.
np.savez(folder / "coords.npz", format="coo", shape=coo.shape, data=coo.data, coords=coo.coords)
