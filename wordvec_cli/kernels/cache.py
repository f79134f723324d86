"""A per-user cache of compiled kernels.

Numba's own cache misses edits to a callee in another file, shares an index between processes that
start together, and fails on a damaged or unwritable file. Here each kernel has one checksummed file,
named by everything that its code depends on, and any trouble just means compiling again.
"""

import functools
import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.report import log
from wordvec_cli.streams import replacing

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from wordvec_cli\.([\w.]+) import (\w+)?", re.MULTILINE)
_CHECKSUM_BYTES = 32


def cache_folder() -> Path:
    return Path(os.environ.get("WORDVEC_CACHE_DIR") or platformdirs.user_cache_dir("wordvec")) / "kernels"


@functools.cache
def source_digest(source: Path) -> str:
    """A hash of a module and of all that it imports from this package."""
    text = source.read_bytes()
    digest = hashlib.sha256(text)
    for module, first_name in _IMPORT.findall(text):
        imported = _PACKAGE.joinpath(*module.decode().split("."))
        if imported.is_dir():
            imported /= first_name.decode()
        digest.update(source_digest(imported.with_suffix(".py")).encode())
    return digest.hexdigest()


@functools.cache
def _note_once(message: str) -> None:
    log.info(message)


class KernelCache:
    """Stands in for the cache of a Numba dispatcher."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = function.__name__
        self._sources = source_digest(Path(function.__code__.co_filename))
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
            return CompileResult._rebuild(context, *pickle.loads(payload))
        _note_once("compiling kernels for this processor; later runs skip this")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        payload = dumps(compiled._reduce())
        try:
            self.cache_path.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._file(signature, compiled.codegen)) as draft:
                Path(draft).write_bytes(hashlib.sha256(payload).digest() + payload)
        except (OSError, WordvecError):
            _note_once(
                f"cannot keep compiled kernels in {self.cache_path}, so the next run compiles them again; "
                "set WORDVEC_CACHE_DIR to a writable folder"
            )
