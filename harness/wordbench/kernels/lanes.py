"""Sixteen float32 values as one numba value. LLVM turns it into AVX-512, AVX2 or NEON.

Lanes add, subtract, multiply and divide with the usual operators. `load`, `store` and `prefetch` take a contiguous
array and an offset in elements; under NUMBA_BOUNDSCHECK=1, `load` and `store` check it.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from wordbench.kernels.jit import inline

WIDTH = 16
Lanes = Any  # for annotations: the type exists only in compiled code

_INT = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(_INT, WIDTH)


def padded(size: int) -> int:
    """`size` rounded up to whole lanes."""
    return -(-size // WIDTH) * WIDTH


def zeros(*shape: int) -> np.ndarray:
    """A float32 array that starts on a cache line, and keeps its distance from what another thread may write."""
    size, margin = math.prod(shape), 8 * WIDTH
    spare = np.zeros(size + 2 * margin + WIDTH, np.float32)
    start = margin + -spare.ctypes.data % (4 * WIDTH) // 4
    return spare[start : start + size].reshape(shape)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("wordbench.Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_LANES = _LanesType()


def _element(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, *, checked: bool) -> Any:
    fields = context.make_array(array_type)(context, builder, array)
    if checked and context.enable_boundscheck:
        for edge in (offset, builder.add(offset, offset.type(WIDTH - 1))):
            cgutils.do_boundscheck(context, builder, edge, fields.nitems)
    return builder.gep(fields.data, [offset])


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _shuffle(builder: Any, x: Any, y: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(x, y, _INTS(picks))


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _element(context, builder, array, *values, checked=True)
        return builder.load(builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return (_LANES(array, types.intp), emit) if array.dtype == types.float32 else None


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = _element(context, builder, array, *values[:2], checked=True)
        builder.store(values[2], builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return (types.none(array, types.intp, _LANES), emit) if array.dtype == types.float32 else None


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start fetching a cache line. Any offset is safe."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = builder.bitcast(_element(context, builder, array, *values, checked=False), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.none(array, types.intp), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        single = builder.insert_element(_FLOATS(ir.Undefined), values[0], _INT(0))
        return _shuffle(builder, single, single, [0] * WIDTH)

    return _LANES(types.float32), emit


def _lanewise(arity: int, emit: Callable[..., Any], result: Any = _LANES) -> Any:
    typed = result(*[_LANES] * arity), lambda _, builder, __, values: emit(builder, *values)
    return intrinsic((lambda _, x: typed) if arity == 1 else (lambda _, x, y: typed))


def _reduction(combine: Callable[..., Any]) -> Any:
    def emit(builder: Any, x: Any) -> Any:
        for distance in (8, 4, 2, 1):
            x = combine(builder, x, _shuffle(builder, x, x, [lane ^ distance for lane in range(WIDTH)]))
        return builder.extract_element(x, _INT(0))

    return _lanewise(1, emit, types.float32)


def _pick(comparison: str) -> Callable[..., Any]:
    return lambda builder, x, y: builder.select(builder.fcmp_ordered(comparison, x, y), x, y)


def _fold(builder: Any, x: Any, y: Any) -> Any:
    even, odd = (_shuffle(builder, x, y, list(range(first, 2 * WIDTH, 2))) for first in (0, 1))
    return builder.fadd(even, odd)


def _any_above(builder: Any, x: Any, y: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", x, y), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


def _as_bits(operation: Callable[..., Any]) -> Any:
    return _lanewise(1, lambda builder, x: builder.bitcast(operation(builder, builder.bitcast(x, _INTS)), _FLOATS))


def _ints(value: int) -> Any:
    return _INTS([value] * WIDTH)


minimum, maximum = _lanewise(2, _pick("<")), _lanewise(2, _pick(">"))
sqrt = _lanewise(1, lambda builder, x: _call(builder, "llvm.sqrt.v16f32", _FLOATS, x))
total = _reduction(lambda builder, x, y: builder.fadd(x, y))
smallest, largest = _reduction(_pick("<")), _reduction(_pick(">"))
any_above = _lanewise(2, _any_above, types.boolean)  # whether x > y in any lane
# Sums of neighbouring lanes: x's in the low half and y's in the high. Four levels total 16 values at once.
fold = _lanewise(2, _fold)

_floor = _lanewise(1, lambda builder, x: _call(builder, "llvm.floor.v16f32", _FLOATS, x))
_from_bits = _lanewise(1, lambda builder, x: builder.bitcast(builder.fptosi(x, _INTS), _FLOATS))
_rough_inverse_sqrt = _as_bits(lambda builder, bits: builder.sub(_ints(0x5F1FFFF9), builder.lshr(bits, _ints(1))))


def _overload_arithmetic(python_operator: Any, instruction: str) -> None:
    native = _lanewise(2, lambda builder, x, y: getattr(builder, instruction)(x, y, flags=("contract",)))

    @overload(python_operator, jit_options={"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True})
    def _(x, y):  # type: ignore[no-untyped-def]  # numba wants the same signature as the lambda's
        return (lambda x, y: native(x, y)) if x == y == _LANES else None


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _overload_arithmetic(getattr(operator, _name), _instruction)
    _overload_arithmetic(getattr(operator, f"i{_name}"), _instruction)


@inline
def exp(x: Lanes) -> Lanes:
    """e^x to five digits, for x within ±80."""
    power = x * splat(1 / math.log(2))
    whole = _floor(power + splat(0.5))
    rest = (power - whole) * splat(math.log(2))
    series = splat(1 / 6) + rest * (splat(1 / 24) + rest * splat(1 / 120))
    series = splat(1.0) + rest * (splat(1.0) + rest * (splat(0.5) + rest * series))
    return series * _from_bits((whole + splat(127.0)) * splat(2.0**23))


@inline
def inverse_sqrt(x: Lanes) -> Lanes:
    """1/√x to three digits, without the divider, which is the slowest unit of a core."""
    guess = _rough_inverse_sqrt(x)
    return guess * (splat(1.68191391) - splat(0.703952253) * x * guess * guess)
