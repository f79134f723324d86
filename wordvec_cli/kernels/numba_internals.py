"""All that we use of Numba's private API. `tests/kernels/test_numba_internals.py` says which part moved."""

import pickle
from collections.abc import Callable
from typing import Any

from numba import njit, types
from numba.core import cgutils
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.core.typing.templates import AbstractTemplate, infer_global

unpack_tuple, pack_tuple = cgutils.unpack_tuple, cgutils.pack_array
check_bounds, declare_function = cgutils.do_boundscheck, cgutils.get_or_insert_function


def compile_lazily(function: Callable[..., Any], cache: object = None, **flags: bool) -> Any:
    """As `njit`, with no reference counts. `cache` has `load_overload` and `save_overload`."""
    dispatcher = njit(error_model="numpy", _nrt=False, no_cfunc_wrapper=True, **flags)(function)
    dispatcher._cache = cache or dispatcher._cache
    return dispatcher


def serialize(compiled: Any) -> bytes:
    return bytes(dumps(compiled._reduce()))


def deserialize(payload: bytes, context: Any) -> Any:
    return CompileResult._rebuild(context, *pickle.loads(payload))


def register_typing(function: Any, result_type: Callable[..., Any]) -> None:
    """Type calls of `function` by `result_type(*argument_types)`, which gives None to decline."""

    def generic(self: Any, arguments: Any, keywords: Any) -> Any:
        result = result_type(*arguments)
        return None if result is None else result(*arguments)

    template = type("Template", (AbstractTemplate,), {"key": function, "generic": generic})
    infer_global(function, types.Function(template))
