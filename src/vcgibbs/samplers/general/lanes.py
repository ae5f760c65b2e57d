"""Arithmetic on several chains at once, each in its own *lane* of the processor's vector registers.

All chains of a sampler read the same sparse matrices in the same order, so in lockstep they share
the cost of the indices and the loops. An array for this has one more axis, the last, with a lane
for each chain. In compiled code `in_lanes` shows it as an array of vectors, which add, multiply and
so on as numbers do. So one formula serves a single chain and a batch, and rounds alike in both.

Numba does not vectorise loops as short as these by itself, so the rest of this file tells it of the
vector type. Without a compiler, NumPy's rows do the same.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import (
    lower_builtin,
    lower_cast,
    models,
    overload,
    register_model,
    type_callable,
)
from numba.np.arrayobj import populate_array

from vcgibbs.model.data import Array

LANES = 8  # the doubles in one register of AVX-512, or two of AVX2
assert LANES.bit_count() == 1, "LLVM pads any vector whose length is not a power of two"
Number = Any  # a float, or one for each lane
CACHE_LINE = 8  # doubles


def lane_zeros(*shape: int) -> Array:
    """Zeros with a last axis of lanes, placed so that no vector straddles two cache lines."""
    size = LANES * math.prod(shape)
    room = np.zeros(size + CACHE_LINE)
    first = -(room.ctypes.data // room.itemsize) % CACHE_LINE
    return room[first : first + size].reshape(*shape, LANES)


def in_lanes(array: Array) -> Array:
    """The same memory, as an array of vectors. It must be contiguous, with the lanes last."""
    return array


def least(number: Number) -> float:
    """Its least value in any lane."""
    return np.min(number)


class _Vector(types.Type):
    """Wherever one of these is wanted, a float stands for the same value in every lane."""

    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if other == types.float64 else None

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        return self if other == types.float64 else None


_VECTOR, _MACHINE_VECTOR = _Vector(f"{LANES} lanes"), ir.VectorType(ir.DoubleType(), LANES)
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _MACHINE_VECTOR))


@lower_cast(types.float64, _Vector)
def _in_every_lane(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    vector = _MACHINE_VECTOR(ir.Undefined)
    for lane in range(LANES):
        vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
    return vector


@type_callable(in_lanes)
def _type_of_in_lanes(context: Any) -> Callable[..., Any]:
    def typer(array: Any) -> types.Array | None:
        if array.layout != "C":
            return None
        return types.Array(_VECTOR, array.ndim - 1, "C", aligned=False)

    return typer


@lower_builtin(in_lanes, types.Array)
def _as_vectors(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """It holds no reference, so it is only for arrays that the caller keeps alive."""
    numbers = context.make_array(signature.args[0])(context, builder, arguments[0])
    vectors = context.make_array(signature.return_type)(context, builder)
    populate_array(
        vectors,
        data=builder.bitcast(numbers.data, vectors.data.type),
        shape=cgutils.unpack_tuple(builder, numbers.shape)[:-1],
        strides=cgutils.unpack_tuple(builder, numbers.strides)[:-1],
        itemsize=8 * LANES,
        meminfo=None,
    )
    return vectors._getvalue()


def _define(function: Any, count: int, instruction: str, result: types.Type = _VECTOR) -> None:
    """Compile this function of `count` vectors to an instruction or an intrinsic of LLVM's."""
    signature = result(*[_VECTOR] * count)

    def of_one(x: Any) -> Any:
        return signature if x == _VECTOR else None

    def of_two(x: Any, y: Any) -> Any:
        return signature if _VECTOR in (x, y) else None

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if not instruction.startswith("llvm."):
            return getattr(builder, instruction)(*arguments)
        kind = ir.FunctionType(context.get_value_type(result), [_MACHINE_VECTOR] * count)
        intrinsic = cgutils.get_or_insert_function(
            builder.module, kind, f"{instruction}.v{LANES}f64"
        )
        return builder.call(intrinsic, arguments)

    type_callable(function)(lambda context: of_one if count == 1 else of_two)
    lower_builtin(function, *[_Vector] * count)(emit)


for _name, _instruction in ("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv"):
    _define(getattr(operator, _name), 2, _instruction)
    _define(getattr(operator, f"i{_name}"), 2, _instruction)
_define(operator.neg, 1, "fneg")
_define(abs, 1, "llvm.fabs")
_define(np.sqrt, 1, "llvm.sqrt")
_define(np.maximum, 2, "llvm.maxnum")
_define(np.copysign, 2, "llvm.copysign")
_define(np.max, 1, "llvm.vector.reduce.fmax", types.float64)
_define(least, 1, "llvm.vector.reduce.fmin", types.float64)
overload(least)(lambda number: (lambda number: number) if number == types.float64 else None)
