"""Refuses an output that would destroy an input, or be read as part of one."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.streams.inputs import file_status
from wordvec_cli.streams.paths import (
    STANDARD,
    PathLike,
    is_corpus_name,
    is_replaceable,
    meta_path,
    output_name,
    walk,
)


def refuse_clash(path: PathLike, inputs: Iterable[object]) -> None:
    """Refuse an output that is one of `inputs`, under any name or link, or lies in one that is a folder."""
    label, target = output_name(path), os.path.realpath(path)
    written = file_status(sys.stdout) if os.fspath(path) == STANDARD else _status(path)
    meta = folder = None
    if is_replaceable(path):
        meta = _status(meta_path(path))
        folder = _status(os.path.dirname(target)) if is_corpus_name(os.path.basename(target)) else None
    elif written is None or not stat.S_ISREG(written.st_mode):
        return  # a terminal or a device may well be both
    for given in _flattened(inputs):
        for name, status in _files(given):
            if _same(status, written):
                raise OptionError(f"{label}: this output is also the input {name}; write to another file")
            if _same(status, meta):
                raise OptionError(f"{label}: its .meta.json would replace the input {name}; use another name")
            if _same(status, folder):
                raise OptionError(
                    f"{label}: lies in the input folder {name}, so the next run would read it; "
                    "write it outside that folder"
                )
        if isinstance(given, str) and os.path.realpath(meta_path(given)) == target:
            raise OptionError(f"{label}: this is the metadata file of the input {given}; use another name")


def _flattened(inputs: Iterable[object]) -> Iterator[object]:
    for given in inputs:
        several = isinstance(given, list | tuple) and given and isinstance(given[0], str | os.PathLike)
        for one in given if several and isinstance(given, list | tuple) else [given]:
            if not isinstance(one, str | os.PathLike):
                yield one
            elif "\0" not in (name := os.fsdecode(one)):
                yield name


def _files(given: object) -> Iterator[tuple[str, os.stat_result | None]]:
    if not isinstance(given, str):
        yield str(getattr(given, "name", "file")), file_status(given)
    elif given == STANDARD:
        yield "on standard input", file_status(sys.stdin)
    else:
        with suppress(WordvecError):  # its reader will say so
            yield from walk(given)


def _status(path: PathLike) -> os.stat_result | None:
    try:
        return os.stat(path)
    except OSError:
        return None


def _same(one: os.stat_result | None, other: os.stat_result | None) -> bool:
    return one is not None and other is not None and one.st_ino != 0 and os.path.samestat(one, other)
