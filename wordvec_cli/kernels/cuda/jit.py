"""How GPU code is compiled and kept. Under NUMBA_ENABLE_CUDASIM=1 it runs as Python instead."""

import functools
import hashlib
import os
import pickle
import shutil
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np
from numba import cuda as numba_cuda
from numba.extending import is_jitted

from wordvec_cli.kernels.jit import cache_folder, source_digest

Function = TypeVar("Function", bound=Callable[..., Any])
DeviceArray = Any

SIMULATED = bool(numba_cuda.config.ENABLE_CUDASIM)


class _SimulatedCuda:
    """Forwards to the `numba_cuda` that the simulator swaps in, so helpers stay plain, and fast, Python."""

    def __getattr__(self, name: str) -> Any:
        return getattr(numba_cuda, name)


cuda: Any = _SimulatedCuda() if SIMULATED else numba_cuda


def _simulate(function: Callable[..., None], arguments: tuple[Any, ...]) -> None:
    function(*map(_on_host, arguments))


def _on_host(value: Any) -> Any:
    if isinstance(value, tuple):
        return type(value)(*map(_on_host, value))
    return value if np.isscalar(value) else np.asarray(value).view(value.dtype)


class Kernel:
    """An entry point, compiled for the card at hand on its first launch, and kept in the user's cache."""

    def __init__(self, function: Callable[..., None]) -> None:
        self.function = function
        # Numba's cache sees no edit to a helper's file, and can mix up entries that are saved at once.
        # So each version of the sources, at each size of a row, has a folder to itself.
        sizes = [cell.cell_contents for cell in function.__closure__ or ()]
        key = hashlib.sha256(repr((source_digest(function), sizes)).encode())
        self._folder = cache_folder() / f"{function.__name__}-{key.hexdigest()[:32]}"

    @functools.cached_property
    def _compiled(self) -> Any:
        with suppress(OSError):
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(exist_ok=True)
        usual, cuda.config.CACHE_DIR = cuda.config.CACHE_DIR, str(self._folder)
        try:
            return cuda.jit(fastmath=True, cache=os.access(self._folder, os.W_OK))(self.function)
        finally:
            cuda.config.CACHE_DIR = usual

    def launch(self, grid: tuple[int, int, Any], *arguments: object) -> None:
        """Queue the kernel. `grid` is the number of blocks, the threads in each, and the stream."""
        if SIMULATED:
            cuda.jit(_simulate)[grid](self.function, arguments)
            return
        try:
            self._compiled[grid](*arguments)
        except (EOFError, pickle.UnpicklingError):  # a damaged cache
            shutil.rmtree(self._folder, ignore_errors=True)
            del self._compiled
            self._compiled[grid](*arguments)


def device(function: Function) -> Function:
    """Compile a helper into its callers, where the lengths of local arrays are constants and loops unroll."""
    if SIMULATED:
        return function
    return cast(Function, cuda.jit(device=True, fastmath=True, forceinline=True)(function))


@functools.cache
def ported(dispatcher: Any) -> Any:
    """Compile a CPU kernel and its callees as GPU helpers, so that both devices make the same draws."""
    source = dispatcher.py_func
    names = dict(source.__globals__)
    names |= {name: ported(names[name]) for name in source.__code__.co_names if is_jitted(names.get(name))}
    return device(FunctionType(source.__code__, names))
