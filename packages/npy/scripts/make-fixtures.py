"""Writes the files in ../fixtures with NumPy. The tests state the same values on their own."""

import zipfile
from pathlib import Path

import numpy as np

DTYPES = (
    "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 "
    "float16 float32 float64 complex64 complex128"
).split()

folder = Path(__file__).parent.parent / "fixtures"
matrix = np.arange(6, dtype="float32").reshape(2, 3)


def sample(dtype):
    values = np.array([0, 1, 100])
    return (values - 2j if dtype.startswith("complex") else values).astype(dtype)


for name, order in [("little-endian", "<"), ("big-endian", ">")]:
    arrays = {dtype: sample(dtype).astype(np.dtype(dtype).newbyteorder(order)) for dtype in DTYPES}
    np.savez_compressed(folder / f"{name}.npz", **arrays)

for major in (1, 2, 3):
    with open(folder / f"version-{major}.npy", "wb") as file:
        np.lib.format.write_array(file, matrix, version=(major, 0))

np.save(folder / "fortran.npy", np.asfortranarray(matrix))
np.save(folder / "scalar.npy", np.float16(-1.5))
np.save(folder / "empty.npy", np.zeros((0, 3), "uint8"))
np.save(folder / "objects.npy", np.array([None]))
np.save(folder / "structured.npy", np.zeros(1, [("x", "f4"), ("y", "i4")]))
np.save(folder / "strings.npy", np.array(["ab"]))
np.savez(folder / "bad-second-member.npz", good=matrix, bad=np.array([None]))
np.savez(folder / "with-strings.npz", x=matrix, names=np.array(["ab"]), y=np.arange(3.0))
np.savez(
    folder / "texts.npz",
    bytes="café".encode(),
    padded=np.array(b"csr", "S8"),
    unicode="π😀",
    big_endian=np.array("π😀", ">U4"),
    empty="",
)

# The records that Python writes between 2 and 4 GiB, in a small file.
zipfile.ZIP64_LIMIT = 100
np.savez(folder / "zip64.npz", x=matrix, y=np.arange(3.0))
