"""SIMD vectors of floats for Numba kernels.

Numba vectorises plain loops, but cannot keep a row of sums in registers or turn comparisons into
a bit mask. These intrinsics emit portable LLVM vector code, which compiles to AVX or NEON for
the target CPU. None checks bounds: callers pad their rows to a multiple of the lane count.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model
from numpy.typing import DTypeLike, NDArray

CACHE_LINE_BYTES = 64
# Kernels embed WIDE_LANE_COUNT, so it must depend only on the CPU features in their cache key.
_TARGET_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
WIDE_LANE_COUNT = 64 if "+avx512f" in _TARGET_FEATURES else 16
"""The largest float32 lane count at which four accumulators fit in the target CPU's registers."""


def allocate_aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return an array of zeros that is aligned to a cache line, so that no load spans two."""
    byte_count = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.zeros(byte_count + CACHE_LINE_BYTES, np.uint8)
    return buffer[-buffer.ctypes.data % CACHE_LINE_BYTES :][:byte_count].view(dtype).reshape(shape)


def pad_length(length: int, width: int) -> int:
    """Return length, rounded up to a multiple of width."""
    return -(-length // width) * width


class Lanes(types.Type):
    """The Numba type of a vector of `width` floats."""

    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _emit_pointer(context: Any, builder: Any, matrix: Any, args: Any, lanes: Lanes) -> Any:
    array = context.make_array(matrix)(context, builder, args[0])
    pointer = cgutils.get_item_pointer(context, builder, matrix, array, args[1:3])
    return builder.bitcast(pointer, context.get_value_type(lanes).as_pointer())


def make_loader(width: int) -> Any:
    """Return an intrinsic of (matrix, row, column) that loads matrix[row, column:][:width]."""

    def resolve_signature(_: Any, matrix: Any, row: Any, column: Any) -> Any:
        lanes = Lanes(matrix.dtype, width)

        def generate_code(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return builder.load(_emit_pointer(context, builder, matrix, args, lanes), align=4)

        return lanes(matrix, types.intp, types.intp), generate_code

    return intrinsic(resolve_signature)


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write lanes to matrix[row, column:]."""

    def generate_code(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[3], _emit_pointer(context, builder, matrix, args, lanes), align=4)

    signature = types.void(matrix, types.intp, types.intp, Lanes(matrix.dtype, lanes.width))
    return signature, generate_code


def _make_binary_intrinsic(build: Callable[[Any, Any, Any], Any], return_type: Any = None) -> Any:
    """Return an intrinsic of (x, y), where x is Lanes, and y is Lanes or a scalar to broadcast."""

    def resolve_signature(_: Any, x: Any, y: Any) -> Any:
        def generate_code(_: Any, builder: Any, __: Any, args: Any) -> Any:
            left, right = args
            if x != y:
                index_type = ir.IntType(32)
                first = builder.insert_element(left, right, index_type(0))
                zero_indices = ir.VectorType(index_type, x.width)(None)
                right = builder.shuffle_vector(first, first, zero_indices)
            return build(builder, left, right)

        return (return_type or x)(x, x if x == y else x.dtype), generate_code

    return intrinsic(resolve_signature)


def _emit_bit_mask(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), ir.IntType(64))


# "contract" lets a multiply and the add that follows it fuse into one instruction.
add = _make_binary_intrinsic(lambda builder, x, y: builder.fadd(x, y, flags=["contract"]))
subtract = _make_binary_intrinsic(lambda builder, x, y: builder.fsub(x, y, flags=["contract"]))
multiply = _make_binary_intrinsic(lambda builder, x, y: builder.fmul(x, y, flags=["contract"]))
maximum = _make_binary_intrinsic(
    lambda builder, x, y: builder.select(builder.fcmp_ordered(">", x, y), x, y)
)
compare_less_equal = _make_binary_intrinsic(
    lambda builder, x, y: _emit_bit_mask(builder, builder.fcmp_ordered("<=", x, y)), types.int64
)
"""Returns an integer mask whose bit i is set if x[i] ≤ y."""
compare_greater_equal = _make_binary_intrinsic(
    lambda builder, x, y: builder.uitofp(builder.fcmp_ordered(">=", x, y), x.type)
)
"""Returns Lanes with 1 where x ≥ y, and 0 elsewhere."""


@intrinsic
def sum_lanes(_: Any, x: Any) -> Any:
    """Return the sum of the lanes, by pairwise reduction in the same order on every CPU."""

    def generate_code(_: Any, builder: Any, __: Any, args: Any) -> Any:
        (lanes,), index_type = args, ir.IntType(32)
        while half := lanes.type.count // 2:
            halves = (ir.VectorType(index_type, half)(list(range(i, i + half))) for i in (0, half))
            lanes = builder.fadd(*(builder.shuffle_vector(lanes, lanes, h) for h in halves))
        return builder.extract_element(lanes, index_type(0))

    return x.dtype(x), generate_code


@intrinsic
def count_trailing_zeros(_: Any, mask: Any) -> Any:
    """Return the index of the lowest set bit of mask, which must not be 0."""

    def generate_code(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.int64), generate_code
