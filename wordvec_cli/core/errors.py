"""Failures that a user can put right. Each message is one line: the file, the place, the remedy."""

import importlib
import re
import sys
from collections.abc import Callable
from types import ModuleType

from wordvec_cli.core.keywords import for_caller


class WordvecError(Exception):
    """Bad input or a failed run. `args[0]` names flags, and outside the command `str` names keywords."""

    def __str__(self) -> str:
        return for_caller(super().__str__())


class OptionError(WordvecError, ValueError):
    """An option's value, or a mix of options, that cannot work."""


class QueryError(WordvecError):
    """One query cannot be answered; others still can."""


class UnknownWordError(QueryError, KeyError):
    """A word that has no vector. `explain` adds suggestions, which take too long to find unless asked for."""

    def __init__(self, message: str, explain: Callable[[], str] | None = None) -> None:
        super().__init__(message)
        self._explain = explain

    def __str__(self) -> str:
        return for_caller(self._explain() if self._explain else self.args[0])

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (str(self),)


def wrong_type(name: str, accepted: str, value: object) -> OptionError:
    return OptionError(f"{name} must be {accepted}, not {type(value).__name__}")


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise WordvecError(f"{purpose} needs the '{extra}' extra ({error}); {_installing(extra)}") from error


def _installing(extra: str) -> str:
    """wordvec is in no package index, so the command names the extra's own packages, for this Python."""
    import shlex
    import subprocess
    from importlib import metadata, util

    try:
        requirements = metadata.requires("wordvec-cli") or []
    except metadata.PackageNotFoundError:
        requirements = []
    packages = [line.partition(";")[0] for line in requirements if re.search(f"extra == .{extra}.$", line)]
    if util.find_spec("pip"):
        installer = [sys.executable, "-m", "pip", "install"]
    else:  # uv makes environments with no pip
        installer = ["uv", "pip", "install", "--python", sys.executable]
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    if packages:  # cmd.exe would take the `>` of a bare requirement for a redirection
        return f"run: {join(installer)} " + " ".join(f'"{package.strip()}"' for package in packages)
    return f'in wordvec\'s source folder, run: {join(installer)} ".[{extra}]"'
