"""Failures that a user can put right. Each message is one line: the file, the place, the remedy."""

import importlib
from types import ModuleType


class WordvecError(Exception):
    """Bad input or a failed run."""


class OptionError(WordvecError, ValueError):
    """An option's value, or a mix of options, that cannot work."""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise WordvecError(
            f"{purpose} needs the '{extra}' extra ({error}); run: pip install 'wordvec-cli[{extra}]'"
        ) from error
