"""Refuses a model that cannot fit, before hours go into it."""

import os

from wordvec_cli.core.errors import WordvecError


def require_memory(floats: int, what: str, remedy: str) -> None:
    if not hasattr(os, "sysconf"):  # Windows refuses the allocation itself
        return
    needed, installed = 4 * floats, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if needed > installed:
        raise WordvecError(
            f"{what} would take {needed / 1e9:,.1f} GB, and this machine has {installed / 1e9:,.1f} GB; "
            f"{remedy}"
        )
