"""Making shared values read-only in this process, as Ray's object store does between processes."""

import dis
import io
from annotationlib import Format, get_annotations
from types import FunctionType
from typing import Any
from weakref import WeakValueDictionary

import cloudpickle
from scipy.sparse import csc_array, csc_matrix, csr_array, csr_matrix

from sweep.methods.origin import find_library_name

_definitions: WeakValueDictionary[int, Any] = WeakValueDictionary()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # SciPy sorts a matrix's indices in place when it first needs to, which would be too late.
        if isinstance(value, csr_array | csc_array | csr_matrix | csc_matrix):
            value.sum_duplicates()
        if isinstance(value, type | FunctionType) and not find_library_name(value):
            if isinstance(value, type) or not _should_copy(value):
                _definitions[id(value)] = value
                return _get_definition, (id(value),)
            replace_undefined_annotations(value)
        return super().reducer_override(value)


def _should_copy(function: FunctionType) -> bool:
    """A closure is copied to freeze its arrays, but a copy loses the study's `__import__`."""
    has_import = dis.opmap["IMPORT_NAME"] in function.__code__.co_code[::2]
    return bool(function.__closure__) and not has_import


def _get_definition(object_id: int) -> Any:
    return _definitions[object_id]


def replace_undefined_annotations(function: FunctionType) -> None:
    """Store annotations as text if they name a TYPE_CHECKING import: cloudpickle evaluates them."""
    try:
        get_annotations(function)
    except Exception:
        function.__annotations__ = get_annotations(function, format=Format.STRING)


def make_readonly[Value](value: Value) -> tuple[Value, int]:
    """Return a value whose arrays are read-only views of the given one's, and its size in bytes."""
    buffers: list[Any] = []
    pickler = _Pickler(stream := io.BytesIO(), protocol=5, buffer_callback=buffers.append)
    pickler.dump(value)  # its memo keeps the definitions alive
    views = [buffer.raw().toreadonly() for buffer in buffers]
    return cloudpickle.loads(stream.getvalue(), buffers=views), stream.tell() + sum(map(len, views))
