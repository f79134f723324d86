"""Defines operations that kernels call like functions and that compile straight to LLVM instructions."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin

from wordvec_cli.kernels.numba_internals import check_bounds, declare_function, register_typing, unpack_tuple

Primitive = Callable[..., Any]

I32, I64 = ir.IntType(32), ir.IntType(64)
TAGGED = 8


def primitive(result_type: Callable[..., Any]) -> Callable[[Primitive], Primitive]:
    """Turn `emit(context, builder, signature, values)` into a function that kernels can call."""

    def define(emit: Primitive) -> Primitive:
        register_typing(emit, result_type)
        lower_builtin(emit, types.VarArg(types.Any))(emit)
        return emit

    return define


def call_llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(declare_function(builder.module, kind, name), values)


def element_address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    """The address of `array[index]` or, in a C-ordered matrix, of that row's start."""
    view = context.make_array(array_type)(context, builder, array)
    length, *inner = unpack_tuple(builder, view.shape)
    if context.enable_boundscheck:
        check_bounds(context, builder, index, length)
    for extent in inner:
        index = builder.mul(index, extent)
    return builder.gep(view.data, [index])


def broadcast(builder: Any, value: Any, count: int) -> Any:
    """A vector of `count` copies of one value."""
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(I32, count)(None))


@primitive(lambda: types.none)
def keep_rolled(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Stop LLVM unrolling the enclosing loop, which for a few iterations costs more than it saves."""
    marker = builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
    marker.attributes.add("convergent")  # such a call may not be copied into a remainder loop
    marker.attributes.add("nounwind")
    return context.get_dummy_value()


@primitive(lambda text, offset: types.uint64)
def load_eight(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The eight bytes from `text[offset]` on, as one little-endian integer. The caller pads the text."""
    start = context.make_array(signature.args[0])(context, builder, values[0]).data
    offset = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.load(builder.bitcast(builder.gep(start, [offset]), I64.as_pointer()), align=1)


@primitive(lambda bits: types.int64)
def lowest_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The position of the lowest set bit of an int64."""
    return builder.cttz(values[0], ir.IntType(1)(1))


@primitive(lambda out, at, numbers, first, tag, count: types.none)
def store_tagged(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """`out[at:] = numbers[first:] | tag << 32`, for min(count, TAGGED) entries. `numbers` is padded."""
    kinds, wide = signature.args, ir.VectorType(I64, TAGGED)

    def start(at: int, vector: Any) -> Any:
        data = context.make_array(kinds[at])(context, builder, values[at]).data
        offset = context.cast(builder, values[at + 1], kinds[at + 1], types.intp)
        return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())

    def spread(at: int) -> Any:
        return broadcast(builder, context.cast(builder, values[at], kinds[at], types.int64), TAGGED)

    numbers = builder.zext(builder.load(start(2, ir.VectorType(I32, TAGGED)), align=4), wide)
    tagged = builder.or_(numbers, builder.shl(spread(4), wide([32] * TAGGED)))
    mask = builder.icmp_signed("<", wide([*range(TAGGED)]), spread(5))
    name = f"llvm.masked.store.v{TAGGED}i64.p0"
    call_llvm(builder, name, ir.VoidType(), tagged, start(0, wide), I32(8), mask)
    return context.get_dummy_value()


def _prefetching(is_for_writing: bool) -> Primitive:
    """Define a prefetch of entry `offset` of an array, a row or a tuple of rows. Any offset is safe."""
    hints = I32(int(is_for_writing)), I32(3), I32(1)  # into every cache, as data

    @primitive(lambda start, offset: types.none)
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, offset = signature.args[0], context.cast(builder, values[1], signature.args[1], types.intp)
        starts = unpack_tuple(builder, values[0]) if isinstance(kind, types.UniTuple) else values[:1]
        if isinstance(kind, types.Array):
            starts = [context.make_array(kind)(context, builder, values[0]).data]
        for start in starts:
            address = builder.bitcast(builder.gep(start, [offset]), ir.IntType(8).as_pointer())
            call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), address, *hints)
        return context.get_dummy_value()

    return emit


# The second also takes the line from other cores, which a later store would otherwise wait for.
prefetch, prefetch_to_write = _prefetching(False), _prefetching(True)
