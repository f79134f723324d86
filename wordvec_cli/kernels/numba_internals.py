"""All that we use of Numba's private API. `tests/kernels/test_numba_internals.py` says which part moved."""

import pickle
from collections.abc import Callable
from typing import Any

from numba import njit, types
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.serialize import dumps
from numba.core.typing.templates import AbstractTemplate, infer_global

unpack_tuple, pack_tuple = cgutils.unpack_tuple, cgutils.pack_array
check_bounds, declare_function = cgutils.do_boundscheck, cgutils.get_or_insert_function


def compile_lazily(function: Callable[..., Any], cache: object = None, **flags: Any) -> Any:
    """As `njit`, with no reference counts. `cache` has `load_overload` and `save_overload`."""
    dispatcher = njit(error_model="numpy", _nrt=False, no_cfunc_wrapper=True, **flags)(function)
    dispatcher._cache = cache or dispatcher._cache
    return dispatcher


class _HelperLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Holds a helper's LLVM code. Numba would optimise it and make machine code, at every depth of calls."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        for callee in dict.fromkeys(self._linking_libraries):
            self._final_module.link_in(callee._get_module_for_linking(), preserve=True)
        self._finalized = True


class _HelperCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        context = self.state.targetctx
        self.state.library, self.state.flags.no_compile = _HelperLibrary(context.codegen(), "helper"), True
        key = object().__sizeof__  # callers find a helper by its entry point: any unique built-in method
        compiled = super().compile_extra(function)._replace(entry_point=key)
        context.insert_user_function(key, compiled.fndesc, [compiled.library])
        return compiled


def compile_helper(function: Callable[..., Any]) -> Any:
    """Compile a function only for inlining, and once for all constant arguments, which LLVM folds anyway."""
    helper = compile_lazily(
        function, forceinline=True, no_cpython_wrapper=True, pipeline_class=_HelperCompiler
    )
    resolve = helper.get_call_template
    helper.get_call_template = lambda kinds, named: resolve(tuple(map(types.unliteral, kinds)), named)
    return helper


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
