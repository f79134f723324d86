"""The decorators of GPU code. Under NUMBA_ENABLE_CUDASIM=1 it all runs as Python, a thread for each lane."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

from numba import cuda
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])
Kernel = Any
DeviceArray = Any

SIMULATED = bool(cuda.config.ENABLE_CUDASIM)


def kernel(function: Callable[..., None]) -> Kernel:
    """Compile an entry point for the card at hand, on its first launch."""
    return cuda.jit(fastmath=True)(function)


def device(function: Function) -> Function:
    """Compile a helper into its callers, where the lengths of local arrays are constants and loops unroll."""
    inlining = {} if SIMULATED else {"forceinline": True}
    return cast(Function, cuda.jit(device=True, fastmath=True, **inlining)(function))


def ported(cpu_function: Function) -> Function:
    """A CPU kernel and all that it calls as GPU helpers, so that both devices make the same draws."""
    return cast(Function, _port(cpu_function))


@functools.cache
def _port(dispatcher: Any) -> Any:
    source = dispatcher.py_func
    names = dict(source.__globals__)
    names |= {name: _port(names[name]) for name in source.__code__.co_names if is_jitted(names.get(name))}
    return device(FunctionType(source.__code__, names))
