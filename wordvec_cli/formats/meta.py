"""`FILE.meta.json`: what a plain format cannot hold."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.limits import MAX_RECORD_BYTES
from wordvec_cli.core.report import log
from wordvec_cli.core.spelling import could_give
from wordvec_cli.core.version import VERSION
from wordvec_cli.streams import PathLike, is_regular_file, open_input, open_output, reporting
from wordvec_cli.streams.paths import sidecar_path

META_VERSION = 1
_PIECES, _PIECE_BYTES = 16, 1 << 14
# A reader holds the file to these, and so finds one that was cut short. The other keys are taken on trust.
_CHECKED_KEYS = {
    *("meta_version", "kind", "format", "words", "dim", "records", "vocabulary_digest", "words_sha256")
}
_WORDS_TRIED = 2000
# Of the commonest words of English prose, a tenth have a capital, and as many have punctuation.
_MOST_FOREIGN_WORDS = 0.02

Meta = dict[str, Any]


meta_path = sidecar_path


@contextmanager
def open_described(path: PathLike, kind: str, *, binary: bool = False) -> Iterator[tuple[BinaryIO, Meta]]:
    """Open an output together with its description, which the caller fills in while writing."""
    meta: Meta = {}

    def render(written: str) -> bytes:
        whole = meta | {"meta_version": META_VERSION, "kind": kind, "written_by": f"wordvec {VERSION}"}
        whole["fingerprint"] = _fingerprint(written)
        return (json.dumps(whole, indent=2, sort_keys=True) + "\n").encode()

    with open_output(path, binary=binary, sidecar=render) as stream:
        yield stream, meta


def _fingerprint(path: PathLike) -> str:
    """The size, and a hash of pieces from the start to the end: a query cannot wait for gigabytes."""
    with reporting(os.fspath(path), "read"), open(path, "rb") as file:
        size, digest = os.fstat(file.fileno()).st_size, hashlib.sha256()
        for piece in range(_PIECES):
            file.seek(max(size - _PIECE_BYTES, 0) * piece // (_PIECES - 1))
            digest.update(file.read(_PIECE_BYTES))
    return f"{size}:{digest.hexdigest()[:32]}"


def read_meta(path: PathLike, **field_types: type) -> Meta | None:
    """The file's description, if it has one. Each of `field_types` must have that type or be absent.

    If the file has changed since, only the keys that its reader checks are left.
    """
    meta = _read_record(path, field_types)
    if meta is None:
        return None
    fingerprint, sample = meta.pop("fingerprint", None), meta.pop("sample", None)
    if fingerprint == _fingerprint(path):
        return meta
    if meta["kind"] == "vocabulary":
        from wordvec_cli.formats.vocabulary import is_same_or_edited  # that module writes through this one

        return meta if is_same_or_edited(path, meta, sample) else _disbelieved(path, {"kind": meta["kind"]})
    if fingerprint is None:  # the first release wrote none
        return meta
    # Cells may be shuffled, and their vocabulary records the tokeniser too.
    return _disbelieved(path, meta, warn=meta["kind"] != "cooccurrences")


def held_to_words(path: PathLike, meta: Meta, words: Sequence[str]) -> Meta:
    """`meta`, unless it has no fingerprint and its tokeniser cannot have made the file's words."""
    if "tokenizer" not in meta or "fingerprint" in (_read_record(path, {}) or {}):
        return meta
    return _disbelieved(path, meta) if has_foreign_words(meta, words) else meta


def has_foreign_words(meta: Meta, words: Sequence[str]) -> bool:
    tried, settings = words[:_WORDS_TRIED], meta.get("tokenizer") or {}
    return sum(not could_give(settings, word) for word in tried) > _MOST_FOREIGN_WORDS * len(tried)


def _disbelieved(path: PathLike, meta: Meta, warn: bool = True) -> Meta:
    if warn:
        log.warning(
            f"{meta_path(path)}: describes an earlier {os.fspath(path)}, so its tokeniser and options are "
            "not used; delete it, and give the tokeniser's options yourself"
        )
    return {key: value for key, value in meta.items() if key in _CHECKED_KEYS}


def _read_record(path: PathLike, field_types: dict[str, type]) -> Meta | None:
    sidecar = meta_path(path)
    if not is_regular_file(path) or not os.path.isfile(sidecar):
        return None
    with open_input(sidecar) as stream:
        try:
            meta = json.loads(stream.read(min(os.path.getsize(sidecar), MAX_RECORD_BYTES)))
        except (ValueError, RecursionError):
            meta = None
    if not (
        isinstance(meta, dict)
        and isinstance(meta.get("meta_version"), int)
        and isinstance(meta.get("kind"), str)
        and isinstance(meta.get("tokenizer", {}), dict)
        and isinstance(meta.get("tokenizer", {}).get("delimiter", ""), str)
        and all(isinstance(meta[name], kind) for name, kind in field_types.items() if name in meta)
    ):
        raise WordvecError(f"{sidecar}: damaged, or not written by wordvec; delete it to go on without it")
    if meta["meta_version"] > META_VERSION:
        raise WordvecError(
            f"{sidecar}: written by a newer wordvec; upgrade, or delete it to go on without it"
        )
    return meta
