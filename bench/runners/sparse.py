"""Sparse products for PyTorch and CuPy, on the matrices of apps/cli/src/bench/families/sparse.ts."""

import numpy as np


def scramble(words):
    words = (words ^ (words >> 16)) * np.uint32(0x85EBCA6B)
    words = (words ^ (words >> 13)) * np.uint32(0xC2B2AE35)
    return words ^ (words >> 16)


OPERATIONS = ["csrProduct"]


def coordinates(side, entries, pattern, width=None):
    """The row and the column of each entry."""
    if pattern == "skewed":
        words = scramble(np.arange(1, 2 * entries + 1, dtype=np.uint32))
        u = words[::2] / 2**32
        return np.array([u * u * (u * u) * side, words[1::2] % side], dtype=np.int32)
    row = np.arange(side, dtype=np.int32)[:, None]
    column = row + np.array([-width, -1, 0, 1, width], dtype=np.int32)
    is_in_line = (column // width == row // width) | (column % width == row % width)
    is_kept = (column >= 0) & (column < side) & is_in_line
    return np.array([np.broadcast_to(row, column.shape)[is_kept], column[is_kept]])


def with_pytorch(task, values, x):
    import torch

    side = len(x)
    places = torch.from_numpy(coordinates(side, len(values), **task["options"])).to(x.device)
    wide = torch.sparse_coo_tensor(places, values, (side, side)).coalesce().to_sparse_csr()
    # Its own indices are int64, which would cost it half as many bytes again.
    a = torch.sparse_csr_tensor(wide.crow_indices().int(), wide.col_indices().int(), wide.values(), wide.shape)
    return lambda: a @ x


def with_cupy(task, values, x):
    import cupy as cp
    from cupyx.scipy.sparse import coo_matrix

    side = len(x)
    places = cp.asarray(coordinates(side, len(values), **task["options"]))
    a = coo_matrix((values, tuple(places)), shape=(side, side)).tocsr()
    # It would copy any other layout to this one in each call.
    x = cp.asfortranarray(x)
    return lambda: a @ x
