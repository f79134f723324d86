"""SIMD for Numba: a type of sixteen float32 *lanes*, so that a kernel decides what stays in registers.

LLVM lowers the type to AVX-512, AVX2 or NEON, with the same order of additions in each.
The operations broadcast like NumPy's: a number counts as sixteen copies of itself, and a tuple of rows
or lanes gives a tuple of results, unrolled.

A loop with many values alive works a *register* at a time instead: eight floats, or sixteen with AVX-512.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from llvmlite.binding import initialize_native_asmparser
from numba import types
from numba.extending import lower_builtin, models, register_model

from wordvec_cli.core.arrays import LANES
from wordvec_cli.kernels.jit import inline
from wordvec_cli.kernels.numba_internals import pack_tuple, register_typing, unpack_tuple
from wordvec_cli.kernels.processor import has_x86_feature
from wordvec_cli.kernels.simd.primitives import (
    I32,
    I64,
    Primitive,
    broadcast,
    call_llvm,
    element_address,
    primitive,
)

# How kernels annotate these values, which exist only in compiled code.
Lanes = Any
Row = Any

REGISTER = LANES if has_x86_feature("avx512f") else LANES // 2
_HAS_FMA3 = has_x86_feature("fma")

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
INVERSE_ROOT_BITS = 0x5F400000

_LanesType: Any = type("_LanesType", (types.Type,), {"__module__": __name__})
_lanes, _register = (_LanesType(f"float32x{count}") for count in (LANES, REGISTER))
_row = types.CPointer(types.float32)


def _vector(kind: Any) -> Any:
    return ir.VectorType(ir.FloatType(), LANES if kind == _lanes else REGISTER)


register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _vector(kind)))


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(I32, len(picks)), picks))


def _add_picks(builder: Any, two: tuple[Any, Any], picks: list[int], distance: int) -> Any:
    """Concatenate two vectors, and add to each picked lane the one that lies `distance` after it."""
    return builder.fadd(*(_shuffle(builder, *two, [at + gap for at in picks]) for gap in (0, distance)))


def _operand(context: Any, builder: Any, kind: Any, value: Any, vector: Any = _VECTOR) -> Any:
    """Convert an argument: a float is broadcast to all lanes, and an integer becomes an offset."""
    if isinstance(kind, types.Integer):
        return context.cast(builder, value, kind, types.intp)
    if isinstance(kind, types.Float):
        return broadcast(builder, context.cast(builder, value, kind, types.float32), vector.count)
    return value


def _tuple_length(kinds: Any) -> int | None:
    return next((len(kind) for kind in kinds if isinstance(kind, types.UniTuple)), None)


def _width(kinds: Any) -> Any:
    """The type of an operation's result: a register if any argument is one, and else sixteen lanes."""
    return _register if _register in [getattr(kind, "dtype", kind) for kind in kinds] else _lanes


def _broadcasting(result: Any = None) -> Callable[[Primitive], Primitive]:
    """Define an operation from `emit(builder, *operands)`, which handles one element of each tuple.

    Without a `result` type, it returns as many lanes as its arguments have.
    """

    def result_type(*kinds: Any) -> Any:
        length, one = _tuple_length(kinds), result or _width(kinds)
        return one if length is None or one is types.none else types.UniTuple(one, length)

    def define(emit: Primitive) -> Primitive:
        def unroll(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            length, vector = _tuple_length(signature.args), _vector(_width([result, *signature.args]))
            columns = [
                [_operand(context, builder, kind.dtype, one, vector) for one in unpack_tuple(builder, value)]
                if isinstance(kind, types.UniTuple)
                else [_operand(context, builder, kind, value, vector)] * (length or 1)
                for kind, value in zip(signature.args, values, strict=True)
            ]
            results = [emit(builder, *operands) for operands in zip(*columns, strict=True)]
            if result is types.none:
                return context.get_dummy_value()
            return results[0] if length is None else pack_tuple(builder, results)

        return primitive(result_type)(unroll)

    return define


@primitive(lambda matrix, index: types.UniTuple(_row, len(index)) if _tuple_length([index]) else _row)
def row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """`row(matrix, index)`: a row of a C-ordered float32 matrix whose width is a multiple of sixteen."""
    (matrix_type, index_type), (matrix, index) = signature.args, values

    def address(kind: Any, value: Any) -> Any:
        return element_address(context, builder, matrix_type, matrix, _operand(context, builder, kind, value))

    if isinstance(index_type, types.UniTuple):
        indices = unpack_tuple(builder, index)
        return pack_tuple(builder, [address(index_type.dtype, one) for one in indices])
    return address(index_type, index)


@_broadcasting(types.int64)
def address_of(builder: Any, start: Any) -> Any:
    """A row's address as an integer, which an array can hold."""
    return builder.ptrtoint(start, I64)


@_broadcasting(_row)
def row_at(builder: Any, address: Any, column: Any) -> Any:
    """A pointer to `column` of the row at `address`."""
    return builder.gep(builder.inttoptr(address, ir.FloatType().as_pointer()), [column])


def _at(builder: Any, start: Any, column: Any, vector: Any = _VECTOR) -> Any:
    return builder.bitcast(builder.gep(start, [column]), vector.as_pointer())


def _fma(builder: Any, *operands: Any) -> Any:
    vector = operands[0].type
    return call_llvm(builder, f"llvm.fmuladd.v{vector.count}f32", vector, *operands)


@_broadcasting(_lanes)
def splat(builder: Any, value: Any) -> Any:
    return value


@_broadcasting(_register)
def splat_register(builder: Any, value: Any) -> Any:
    return value


@_broadcasting(_lanes)
def load(builder: Any, start: Any, column: Any) -> Any:
    return builder.load(_at(builder, start, column), align=4)


@_broadcasting(_register)
def load_register(builder: Any, start: Any, column: Any) -> Any:
    return builder.load(_at(builder, start, column, _vector(_register)), align=4)


@_broadcasting(types.none)
def store(builder: Any, start: Any, column: Any, value: Any) -> None:
    builder.store(value, _at(builder, start, column, value.type), align=4)


@_broadcasting(types.none)
def add_product(builder: Any, start: Any, column: Any, first: Any, second: Any) -> None:
    """`row[column:] += first * second`, one row after another, so a row named twice gets both."""
    address = _at(builder, start, column, first.type)
    builder.store(_fma(builder, first, second, builder.load(address, align=4)), address, align=4)


@_broadcasting()
def fma(builder: Any, first: Any, second: Any, addend: Any) -> Any:
    return _fma(builder, first, second, addend)


def _fma_in_place(builder: Any, first: Any, second: Any, addend: Any) -> Any:
    if not _HAS_FMA3:
        return _fma(builder, first, second, addend)
    initialize_native_asmparser()
    kind, operands = ir.FunctionType(addend.type, [addend.type] * 3), [first, second, addend]
    return builder.asm(kind, "vfmadd231ps $2, $1, $0", "=v,v,v,0", operands, side_effect=True)


@_broadcasting(_register)
def fma_in_place(builder: Any, first: Any, second: Any, addend: Any) -> Any:
    """`fma` that overwrites the addend's register. By itself LLVM picks another, and runs out of them."""
    return _fma_in_place(builder, first, second, addend)


@_broadcasting(_register)
def update_both(builder: Any, start: Any, column: Any, factor: Any, value: Any) -> Any:
    """Add `factor * value` to a row, and return `value + factor * row`, using a single spare register."""
    address = _at(builder, start, column, value.type)
    other = builder.load(address, align=4)
    moved = _fma_in_place(builder, factor, other, value)
    builder.store(_fma_in_place(builder, factor, value, other), address, align=4)
    return moved


@_broadcasting()
def multiply(builder: Any, first: Any, second: Any) -> Any:
    return builder.fmul(first, second)


@_broadcasting()
def divide(builder: Any, first: Any, second: Any) -> Any:
    return builder.fdiv(first, second)


@_broadcasting(types.none)
def add_change(builder: Any, start: Any, column: Any, before: Any, after: Any) -> None:
    """`row[column:] += after - before`, which keeps what else was added to the row meanwhile."""
    address = _at(builder, start, column, after.type)
    builder.store(builder.fadd(builder.load(address, align=4), builder.fsub(after, before)), address, align=4)


@_broadcasting(_lanes)
def magnitude(builder: Any, value: Any) -> Any:
    return call_llvm(builder, f"llvm.fabs.v{LANES}f32", _VECTOR, value)


@_broadcasting(_lanes)
def clamp(builder: Any, value: Any, low: Any, high: Any) -> Any:
    value = builder.select(builder.fcmp_ordered(">", value, low), value, low)
    return builder.select(builder.fcmp_ordered("<", value, high), value, high)


@_broadcasting(_lanes)
def fold(builder: Any, first: Any, second: Any) -> Any:
    """Sums of neighbouring lanes: those of `first` in the low half, those of `second` in the high half."""
    return _add_picks(builder, (first, second), [*range(0, 2 * LANES, 2)], 1)


@_broadcasting(_lanes)
def _fold_within_quarters(builder: Any, first: Any, second: Any) -> Any:
    """As `fold`, but in each four lanes apart. Shuffles that stay within a quarter are the cheapest."""
    picks = [quarter + lane for quarter in range(0, LANES, 4) for lane in (0, 2, LANES, LANES + 2)]
    return _add_picks(builder, (first, second), picks, 1)


@_broadcasting(_lanes)
def _fold_quarters(builder: Any, first: Any, second: Any) -> Any:
    """Lane i of the four quarters, summed into lanes 2i and 2i + 1: `first` low, `second` high."""
    picks = [side + lane + half for side in (0, LANES) for lane in range(4) for half in (0, 8)]
    return _add_picks(builder, (first, second), picks, 4)


@_broadcasting(_lanes)
def total(builder: Any, value: Any) -> Any:
    """The sum of all lanes, in every lane."""
    for distance in (8, 4, 2, 1):
        value = builder.fadd(value, _shuffle(builder, value, value, [i ^ distance for i in range(LANES)]))
    return value


@_broadcasting(types.float32)
def first_lane(builder: Any, value: Any) -> Any:
    return builder.extract_element(value, I32(0))


@_broadcasting(_lanes)
def swap_neighbours(builder: Any, value: Any) -> Any:
    return _shuffle(builder, value, value, [lane ^ 1 for lane in range(LANES)])


@_broadcasting(_lanes)
def alternate(builder: Any, even: Any, odd: Any) -> Any:
    """The even lanes of `even`, and the odd lanes of `odd`."""
    return _shuffle(builder, even, odd, [lane + lane % 2 * LANES for lane in range(LANES)])


@primitive(lambda records, first: _lanes)
def load_records(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Eight records of eight bytes, from `records[first]` on, as floats. Past the end they are zeros."""
    (records, first), eight = values, ir.VectorType(I64, 8)
    start = _at(builder, element_address(context, builder, signature.args[0], records, first), I64(0), eight)
    left = builder.sub(context.make_array(signature.args[0])(context, builder, records).nitems, first)
    exist = builder.icmp_signed("<", eight([*range(8)]), broadcast(builder, left, 8))
    loaded = call_llvm(builder, "llvm.masked.load.v8i64.p0", eight, start, I32(4), exist, eight(None))
    return builder.bitcast(loaded, _VECTOR)


@primitive(lambda rows, column: _lanes)
def load_twos(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The two floats at `column` of each of eight rows, side by side."""
    twos = ir.VectorType(ir.DoubleType(), 8)(None)
    for at, start in enumerate(unpack_tuple(builder, values[0])):
        two = builder.load(_at(builder, start, values[1], ir.DoubleType()), align=4)
        twos = builder.insert_element(twos, two, I32(at))
    return builder.bitcast(twos, _VECTOR)


@primitive(lambda rows, column, value: types.none)
def store_twos(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The inverse of `load_twos`. A row that is named twice gets its first value."""
    twos = builder.bitcast(values[2], ir.VectorType(ir.DoubleType(), 8))
    for at, start in reversed([*enumerate(unpack_tuple(builder, values[0]))]):
        two = builder.extract_element(twos, I32(at))
        builder.store(two, _at(builder, start, values[1], two.type), align=4)
    return context.get_dummy_value()


@primitive(lambda numbers, low, high: _lanes)
def differ(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """1 or 0: whether each of eight int32 `numbers` differs from `low`, and then from `high`."""
    start = element_address(context, builder, signature.args[0], values[0], I64(0))
    eight = builder.load(builder.bitcast(start, ir.VectorType(I32, 8).as_pointer()), align=4)
    words = (context.cast(builder, values[at], signature.args[at], types.int32) for at in (1, 2))
    low, high = (broadcast(builder, word, 8) for word in words)
    sides = _shuffle(builder, eight, eight, [*range(8)] * 2), _shuffle(builder, low, high, [*range(16)])
    return builder.select(builder.icmp_signed("!=", *sides), _VECTOR([1.0] * LANES), _VECTOR([0.0] * LANES))


@primitive(lambda start: _lanes)
def sixteen_totals(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The sum of each of sixteen runs of sixteen floats. Two values at a time are halved and merged."""
    # The merges leave the runs in this order, which is its own inverse.
    order = [4 * (run % 4) + run // 4 for run in range(LANES)]
    runs = [builder.load(_at(builder, values[0], I64(run * LANES)), align=4) for run in order]
    quarters = range(0, LANES, 4)
    for distance, picks in (
        (8, [*range(8), *range(16, 24)]),
        (4, [start + lane for start in (0, 8, 16, 24) for lane in range(4)]),
        (2, [start + lane for start in quarters for lane in (0, 1, 16, 17)]),
        (1, [start + lane for start in quarters for lane in (0, 2, 16, 18)]),
    ):
        runs = [_add_picks(builder, two, picks, distance) for two in zip(runs[::2], runs[1::2], strict=True)]
    return runs[0]


def _define_operator(symbol: Any, instruction: str) -> None:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = (_operand(context, builder, *pair) for pair in zip(signature.args, values, strict=True))
        return getattr(builder, instruction)(*operands)

    register_typing(symbol, lambda *kinds: _lanes if _lanes in kinds else None)
    for kinds in (_LanesType, _LanesType), (_LanesType, types.Float), (types.Float, _LanesType):
        lower_builtin(symbol, *kinds)(emit)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")


@primitive(lambda value: value)
def rough_inverse_root(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """1/sqrt, exact at 1 and at most 9% too high. Unlike a processor's estimate, it never varies."""
    floats = values[0].type
    integers = ir.VectorType(I32, floats.count)
    halved = builder.lshr(builder.bitcast(values[0], integers), integers([1] * floats.count))
    return builder.bitcast(builder.sub(integers([INVERSE_ROOT_BITS] * floats.count), halved), floats)


@inline
def capped_exp(power: Lanes) -> Lanes:
    """min(e^x, 1) within 0.01% from x = -10 up, as a cubic in x/256 squared eight times."""
    small = clamp(power, -40.0, 0.0) * (1 / 256)
    result = fma(fma(fma(small, 1 / 6, 0.5), small, 1.0), small, 1.0)
    for _ in range(8):
        result = result * result
    return result


@inline
def sigmoid(score: Lanes) -> Lanes:
    """1 / (1 + e^-x) within 0.0001, with e^-x as a cubic in -x/32 squared five times."""
    small = multiply(clamp(score, -16.0, 16.0), -1 / 32)
    power = fma(fma(fma(small, 1 / 6, 0.5), small, 1.0), small, 1.0)
    for _ in range(4):
        power = multiply(power, power)
    return divide(1.0, fma(power, power, 1.0))


@inline
def softplus(value: float) -> float:
    """log(1 + e^x) of one number: the logistic loss of a score that is wrong by x."""
    return max(value, 0.0) + math.log1p(math.exp(-abs(value)))


@inline
def eight_totals(sums: Lanes) -> Lanes:
    """Add up each of eight values, as far as two neighbouring lanes."""
    a, b, c, d, e, f, g, h = sums
    low = _fold_within_quarters(_fold_within_quarters(a, b), _fold_within_quarters(c, d))
    high = _fold_within_quarters(_fold_within_quarters(e, f), _fold_within_quarters(g, h))
    return _fold_quarters(low, high)
