"""Defines operations that kernels call like functions and that compile straight to LLVM instructions."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

Primitive = Callable[..., Any]

I32 = ir.IntType(32)


def register_typing(function: Any, result_type: Callable[..., Any]) -> None:
    """Type calls of `function` by `result_type(*argument_types)`, which gives None to decline."""

    def generic(self: Any, arguments: Any, keywords: Any) -> Any:
        result = result_type(*arguments)
        return None if result is None else result(*arguments)

    template = type("Template", (AbstractTemplate,), {"key": function, "generic": generic})
    infer_global(function, types.Function(template))


def primitive(result_type: Callable[..., Any]) -> Callable[[Primitive], Primitive]:
    """Turn `emit(context, builder, signature, values)` into a function that kernels can call."""

    def define(emit: Primitive) -> Primitive:
        register_typing(emit, result_type)
        lower_builtin(emit, types.VarArg(types.Any))(emit)
        return emit

    return define


def call_llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def element_address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    """The address of `array[index]` or, in a C-ordered matrix, of that row's start."""
    view = context.make_array(array_type)(context, builder, array)
    length, *inner = cgutils.unpack_tuple(builder, view.shape)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, length)
    for extent in inner:
        index = builder.mul(index, extent)
    return builder.gep(view.data, [index])


@primitive(lambda: types.none)
def keep_rolled(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Stop LLVM unrolling the enclosing loop, which for a few turns costs more than it saves."""
    marker = builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
    marker.attributes.add("convergent")  # such a call may not be copied into a remainder loop
    marker.attributes.add("nounwind")
    return context.get_dummy_value()
