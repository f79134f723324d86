"""The two decorators that every kernel uses.

Kernels release the GIL and never allocate: callers pass scratch arrays in. That lets them run without
Numba's reference counts, whose atomic updates would make threads contend on every inlined call.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from wordvec_cli.kernels.cache import KernelCache
from wordvec_cli.kernels.numba_internals import compile_helper, compile_lazily

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile an entry point, on its first call, and keep the machine code in the user's cache."""
    return cast(Function, compile_lazily(function, KernelCache(function), nogil=True))


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it. Python cannot call it, and it returns no array."""
    return cast(Function, compile_helper(function))
