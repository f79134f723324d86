"""`FILE.meta.json`: what a plain format cannot hold."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.version import VERSION
from wordvec_cli.streams import SIDECAR_SUFFIX, PathLike, is_regular_file, open_input, open_output

META_VERSION = 1
_MAX_BYTES = 1 << 20

Meta = dict[str, Any]


def meta_path(path: PathLike) -> str:
    """Where the description lies: beside the data itself, if the path is a link to it."""
    return (os.path.realpath(path) if os.path.islink(path) else os.fspath(path)) + SIDECAR_SUFFIX


@contextmanager
def open_described(path: PathLike, kind: str, *, binary: bool = False) -> Iterator[tuple[BinaryIO, Meta]]:
    """Open an output together with its description, which the caller fills in while writing."""
    meta: Meta = {}

    def render() -> bytes:
        whole = meta | {"meta_version": META_VERSION, "kind": kind, "written_by": f"wordvec {VERSION}"}
        return (json.dumps(whole, indent=2, sort_keys=True) + "\n").encode()

    with open_output(path, binary=binary, sidecar=render) as stream:
        yield stream, meta


def read_meta(path: PathLike, **field_types: type) -> Meta | None:
    """The file's description, if it has one. Each of `field_types` must have that type or be absent."""
    sidecar = meta_path(path)
    if not is_regular_file(path) or not os.path.isfile(sidecar):
        return None
    with open_input(sidecar) as stream:
        try:
            meta = json.loads(stream.read(_MAX_BYTES))
        except (ValueError, RecursionError):
            meta = None
    if not (
        isinstance(meta, dict)
        and isinstance(meta.get("meta_version"), int)
        and isinstance(meta.get("kind"), str)
        and all(isinstance(meta[name], kind) for name, kind in field_types.items() if name in meta)
    ):
        raise WordvecError(f"{sidecar}: damaged, or not written by wordvec; delete it to go on without it")
    if meta["meta_version"] > META_VERSION:
        raise WordvecError(
            f"{sidecar}: written by a newer wordvec; upgrade, or delete it to go on without it"
        )
    return meta
