"""Moving arrays between NumPy and Arrow.

pyarrow.array, pyarrow.scalar and Array.to_numpy import pandas, which takes several times as long
as reading a yeast network. These functions share buffers instead.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from algorithms.arrays import Mask

type Strings = pa.Array


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """Return the numbers or booleans of an array without nulls."""
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8())).view(np.bool_)
    return np.from_dlpack(array)


def wrap_numbers(numbers: NDArray[np.integer]) -> pa.Array:
    """Return integers as an Arrow array."""
    buffer = pa.py_buffer(np.ascontiguousarray(numbers, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, buffer])


def take_elements(array: pa.Array, indices: NDArray[np.integer]) -> pa.Array:
    """Return array[indices]."""
    return array.take(wrap_numbers(indices))


def match_pattern(text: Strings, pattern: str) -> Mask:
    """Tell which strings hold a match of a regular expression."""
    return to_numpy(pc.match_substring_regex(text, pattern))


def split_bytes(data: bytes, separator: str = "\n") -> Strings:
    """Return the parts of UTF-8 text."""
    offsets = pa.py_buffer(np.array([0, len(data)], np.int32))
    text = pa.Array.from_buffers(pa.string(), 1, [None, offsets, pa.py_buffer(data)])
    return pc.split_pattern(text, separator).flatten()


def make_strings(values: list[str]) -> Strings:
    """Return one or more strings, none of which holds NUL, as an Arrow array."""
    return split_bytes("\0".join(values).encode(), "\0")
