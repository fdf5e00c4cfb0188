"""Sixteen single-precision numbers as one value in compiled code, by Numba's extension interface.

Such a value stays in vector registers on any processor. Plain loops do so only while the compiler
can prove that no arrays overlap, and take twice as long to compile. `+`, `-`, `*`, `/`, `max` and
`min` work lane by lane, and a number counts for every lane. Arrays are C-contiguous, and positions
count through all of their axes.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from searchfit.engines.compiled import part
from searchfit.engines.tabulated.grids import Singles

LANES = 16
Lanes = Any

_VECTOR, _INDEX = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_TYPE = _LanesType()


@register_model(_LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    indices = ir.Constant(ir.VectorType(_INDEX, len(order)), order)
    return builder.shuffle_vector(vector, vector, indices)


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _TYPE:
        return value
    single = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(_VECTOR, None), single, _INDEX(0))
    return _shuffled(builder, first, [0] * LANES)


def _define(functions: list[Callable], emit: Callable[[Any, Any, Any], Any]) -> None:
    """Give Python's functions of two values a meaning for lanes."""

    def typer(context: Any) -> Callable:
        return lambda left, right: _TYPE if _TYPE in (left, right) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_lanes(context, builder, value, kind) for value, kind in pairs))

    for function in functions:
        type_callable(function)(typer)
        for kinds in ((_TYPE, _TYPE), (_TYPE, types.Number), (types.Number, _TYPE)):
            lower_builtin(function, *kinds)(lower)


_define([operator.add, operator.iadd], ir.IRBuilder.fadd)
_define([operator.sub, operator.isub], ir.IRBuilder.fsub)
_define([operator.mul, operator.imul], ir.IRBuilder.fmul)
_define([operator.truediv], ir.IRBuilder.fdiv)
_define([max], lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define([min], lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


def _pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, at = signature.args[:2]
    if array.dtype != types.float32 or array.layout != "C":
        raise TypeError(f"Lanes are kept in contiguous arrays of float32, and not in {array}.")
    data = context.make_array(array)(context, builder, values[0]).data
    position = context.cast(builder, values[1], at, types.intp)
    return builder.bitcast(builder.gep(data, [position]), _VECTOR.as_pointer())


@intrinsic
def _load(_: Any, array: Any, at: Any) -> tuple[Any, Callable]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, values), align=4, typ=_VECTOR)

    return _TYPE(array, at), lower


@intrinsic
def _store(_: Any, array: Any, at: Any, lanes: Any) -> tuple[Any, Callable]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _as_lanes(context, builder, values[2], lanes)
        builder.store(vector, _pointer(context, builder, signature, values), align=4)

    return types.none(array, at, lanes), lower


@intrinsic
def _filled(_: Any, number: Any) -> tuple[Any, Callable]:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _as_lanes(context, builder, values[0], number)

    return _TYPE(number), lower


@intrinsic
def _total(_: Any, lanes: Any) -> tuple[Any, Callable]:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        vector, half = values[0], LANES // 2
        while half:
            lower_half = _shuffled(builder, vector, list(range(half)))
            upper_half = _shuffled(builder, vector, list(range(half, 2 * half)))
            vector, half = builder.fadd(lower_half, upper_half), half // 2
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(lanes), lower


@intrinsic
def _split_power(_: Any, twos: Any) -> tuple[Any, Callable]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = values[0]
        integer = ir.VectorType(_INDEX, LANES) if twos == _TYPE else _INDEX

        def constant(kind: Any, number: float) -> Any:
            return ir.Constant(kind, [number] * LANES if twos == _TYPE else number)

        # Rounded, and counted from −127 as a float's exponent is, which lies above 23 other bits.
        biased = builder.fptosi(builder.fadd(value, constant(value.type, 127.5)), integer)
        power = builder.bitcast(builder.shl(biased, constant(integer, 23)), value.type)
        whole = builder.sitofp(builder.sub(biased, constant(integer, 127)), value.type)
        return context.make_tuple(
            builder, signature.return_type, [power, builder.fsub(value, whole)]
        )

    return types.UniTuple(twos, 2)(twos), lower


# Numba supplies each intrinsic's first argument.
load: Callable[[Singles, int], Lanes] = _load  # type: ignore[assignment]
store: Callable[[Singles, int, Lanes], None] = _store  # type: ignore[assignment]
filled: Callable[[float], Lanes] = _filled  # type: ignore[assignment]
total: Callable[[Lanes], float] = _total  # type: ignore[assignment]
split_power: Callable[[Lanes], tuple[Lanes, Lanes]] = _split_power  # type: ignore[assignment]
"""2^w and x − w, for the whole number w nearest to x. It takes one float32 too."""


@part
def aligned(size: int) -> Singles:
    """An empty array that starts on a cache line, so that no run of `LANES` straddles two."""
    memory = np.empty(size + LANES, np.float32)
    start = (LANES - np.int64(memory.ctypes.data) // 4 % LANES) % LANES
    return memory[start : start + size]
