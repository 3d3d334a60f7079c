"""The array types that every algorithm shares."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

type Floats = NDArray[np.float64]
type Floats32 = NDArray[np.float32]
type Ints = NDArray[np.int64]
type Ints32 = NDArray[np.int32]
type Mask = NDArray[np.bool_]

type Indices = NDArray[np.uint32]
"""Unsigned, which removes Numba's check for negative indices from an inner loop."""

type Graph = csr_array
"""A symmetric adjacency matrix: positive float64 weights, sorted int32 indices, no loops."""

type Labels = NDArray[np.int32]
"""The module of each node, or UNASSIGNED."""

UNASSIGNED = -1
