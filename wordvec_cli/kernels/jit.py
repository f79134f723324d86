"""The two decorators that every kernel uses, and the per-user cache of what they compile.

Numba's own cache misses edits to a callee in another file, shares an index between processes that
start together, and fails on a damaged or unwritable file. Here each kernel has one checksummed file,
named by everything that its code depends on, and any trouble just means compiling again.

Kernels release the GIL and never allocate: callers pass scratch arrays in. That lets them run without
Numba's reference counts, whose atomic updates would make threads contend on every inlined call.
"""

import functools
import hashlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

from wordvec_cli.core.messages import WordvecError, log
from wordvec_cli.kernels.numba_internals import compile_helper, compile_lazily, deserialize, serialize
from wordvec_cli.streams import replacing

_CHECKSUM_BYTES = 32

Function = TypeVar("Function", bound=Callable[..., Any])


def cache_folder() -> Path:
    return Path(os.environ.get("WORDVEC_CACHE_DIR") or platformdirs.user_cache_dir("wordvec")) / "kernels"


@functools.cache
def _package_digest() -> bytes:
    kernels = Path(__file__).parent
    files = [*kernels.rglob("*.py"), *kernels.with_name("core").glob("*.py")]
    return hashlib.sha256(b"\0".join(map(Path.read_bytes, sorted(files)))).digest()


def source_digest(function: Callable[..., Any]) -> str:
    """Hash the file that defines a kernel, and all that it may import: `kernels` and `core`."""
    return hashlib.sha256(_package_digest() + Path(function.__code__.co_filename).read_bytes()).hexdigest()


@functools.cache
def _note_once(message: str) -> None:
    log.info(message)


class KernelCache:
    """Loads and saves one kernel's machine code, in place of Numba's own cache."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = function.__name__
        self._sources = source_digest(function)
        self.cache_path = cache_folder()

    def _file(self, signature: Any, codegen: Any) -> Path:
        toolchain = (sys.version, numba.__version__, numba.config.BOUNDSCHECK, codegen.magic_tuple())
        key = hashlib.sha256(repr((self._sources, str(signature), toolchain)).encode())
        return self.cache_path / f"{self._name}-{key.hexdigest()[:32]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            stored = self._file(signature, context.codegen()).read_bytes()
        except OSError:
            stored = b""
        checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() == checksum:
            return deserialize(payload, context)
        _note_once("compiling kernels for this processor; later runs skip this")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        payload = serialize(compiled)
        try:
            self.cache_path.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._file(signature, compiled.codegen)) as draft:
                Path(draft).write_bytes(hashlib.sha256(payload).digest() + payload)
        except (OSError, WordvecError):
            _note_once(
                f"cannot keep compiled kernels in {self.cache_path}, so the next run compiles them again; "
                "set WORDVEC_CACHE_DIR to a writable folder"
            )


def kernel(function: Function) -> Function:
    """Compile an entry point, on its first call, and keep the machine code in the user's cache."""
    return cast(Function, compile_lazily(function, KernelCache(function), nogil=True))


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it. Python cannot call it, and it returns no array."""
    return cast(Function, compile_helper(function))
