"""The public Python functions behind the commands. Each loads on first use, so queries never load Numba.

`__init__.pyi` lists the names, once: type checkers and editors read it, and so does this module.
"""

import ast
import importlib
from pathlib import Path

_HOME_OF = {
    alias.name: statement.module
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}

__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(importlib.import_module(str(_HOME_OF[name])), name)
    return value


def __dir__() -> list[str]:
    return __all__
