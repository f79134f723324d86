"""A per-user cache of compiled kernels.

Numba's own cache misses edits to a callee in another file, shares an index between processes that
start together, and fails on a damaged or unwritable file. Here each kernel has one checksummed file,
named by everything that its code depends on, and any trouble just means compiling again.
"""

import ast
import functools
import hashlib
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.report import log
from wordvec_cli.kernels.numba_internals import deserialize, serialize
from wordvec_cli.streams import replacing

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE.parent
# Parsing only the import statements keeps start-up quick.
_IMPORT = re.compile(r"^ *((?:from [\w.]+ )?import (?:\([^)]*\)|[\w., *]+(?=#|$)))", re.MULTILINE)
_CHECKSUM_BYTES = 32


def cache_folder() -> Path:
    return Path(os.environ.get("WORDVEC_CACHE_DIR") or platformdirs.user_cache_dir("wordvec")) / "kernels"


@functools.cache
def _imported_by(source: Path) -> set[Path]:
    """This package's modules that `source` imports, by any form of statement. A name may be a module too."""
    paths: list[Path] = []
    for statement in _IMPORT.findall(source.read_text(encoding="utf-8")):
        match ast.parse(statement).body[0]:
            case ast.Import(names=names):
                paths += [_ROOT / alias.name.replace(".", "/") for alias in names]
            case ast.ImportFrom(module=module, names=names, level=level):
                base = (source.parents[level - 1] if level else _ROOT) / (module or "").replace(".", "/")
                paths += [base, *(base / alias.name for alias in names)]
    files = (file for path in paths for file in (path.with_suffix(".py"), path / "__init__.py"))
    return {file for file in files if file.is_relative_to(_PACKAGE) and file.is_file()}


def source_files(source: Path) -> set[Path]:
    """A module, and all of this package that it depends on, but for what the cache needs to store files."""
    found = {source}
    while more := set().union(*map(_imported_by, found - {Path(__file__)})) - found:
        found |= more
    return found


@functools.cache
def source_digest(source: Path) -> str:
    return hashlib.sha256(b"\0".join(map(Path.read_bytes, sorted(source_files(source))))).hexdigest()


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
