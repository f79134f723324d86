"""The two decorators that every kernel uses.

Kernels release the GIL and never allocate: callers pass scratch arrays in. That lets them run without
Numba's reference counts, whose atomic updates would make threads contend on every inlined call.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

from wordvec_cli.kernels.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_FLAGS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile an entry point, on its first call, and keep the machine code in the user's cache."""
    dispatcher = njit(nogil=True, **_FLAGS)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it. Python cannot call it, and it returns no array."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True, **_FLAGS)(function))
