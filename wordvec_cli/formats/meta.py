"""The metadata file, `FILE.meta.json`, which holds what a plain format cannot."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

from wordvec_cli.core.limits import MAX_RECORD_BYTES
from wordvec_cli.core.messages import WordvecError, log
from wordvec_cli.core.spelling import could_give
from wordvec_cli.core.version import VERSION
from wordvec_cli.streams import PathLike, is_regular_file, meta_path, open_input, open_output, reporting

META_VERSION = 1
_PIECES, _PIECE_BYTES = 16, 1 << 14
# A reader checks the file against these, and so finds one that was cut short. Other keys are taken on trust.
_CHECKED_KEYS = {"format", "words", "dim", "records", "vocabulary_digest", "words_sha256"}
_WORDS_TRIED = 2000
# Of the commonest words of English prose, a tenth have a capital, and as many have punctuation.
_MOST_FOREIGN_WORDS = 0.02

Meta = dict[str, Any]


@contextmanager
def open_with_meta(path: PathLike, kind: str, *, binary: bool = False) -> Iterator[tuple[BinaryIO, Meta]]:
    """Open an output together with its metadata, which the caller fills in while writing."""
    meta: Meta = {}

    def render(written: str) -> bytes:
        whole = meta | {"meta_version": META_VERSION, "kind": kind, "written_by": f"wordvec {VERSION}"}
        whole["fingerprint"] = _fingerprint(written)
        return (json.dumps(whole, indent=2, sort_keys=True) + "\n").encode()

    with open_output(path, binary=binary, meta=render) as stream:
        yield stream, meta


def _fingerprint(path: PathLike) -> str:
    """Return the file's size and a hash of pieces of it, since a query cannot wait for gigabytes."""
    import hashlib  # a query on safetensors need not load OpenSSL

    with reporting(os.fspath(path), "read"), open(path, "rb") as file:
        size, digest = os.fstat(file.fileno()).st_size, hashlib.sha256()
        for piece in range(_PIECES):
            file.seek(max(size - _PIECE_BYTES, 0) * piece // (_PIECES - 1))
            digest.update(file.read(_PIECE_BYTES))
    return f"{size}:{digest.hexdigest()[:32]}"


def read_meta(
    path: PathLike, is_edited: Callable[[Meta, Meta], bool] | None = None, **field_types: type
) -> Meta | None:
    """Return the file's metadata, if it has any. Each of `field_types` must have that type or be absent.

    If the file has changed since, only the keys that its reader checks are left. A changed vocabulary keeps
    all if `is_edited` says so, given the metadata and its sample of counts, and otherwise none.
    """
    if not (meta := stored_meta(path, **field_types)):
        return None
    fingerprint, sample = meta.pop("fingerprint", None), meta.pop("sample", {})
    if fingerprint == _fingerprint(path):
        return meta
    if is_edited and meta["kind"] == "vocabulary":
        return meta if is_edited(meta, sample) else _outdated(path, {"kind": meta["kind"]})
    if fingerprint is None:  # the first release wrote none
        return meta
    # Co-occurrences may have been shuffled, and their vocabulary has the tokeniser too.
    return _outdated(path, meta, warn=meta["kind"] != "cooccurrences")


def checked_against_words(path: PathLike, meta: Meta, words: Sequence[str]) -> Meta:
    """Return `meta`, unless it has no fingerprint and its tokeniser cannot have made the file's words."""
    if "tokenizer" not in meta or "fingerprint" in stored_meta(path):
        return meta
    return _outdated(path, meta) if has_foreign_words(meta, words) else meta


def has_foreign_words(meta: Meta, words: Sequence[str]) -> bool:
    """Tell whether many of the words are ones that the metadata's tokeniser never makes."""
    tried, settings = words[:_WORDS_TRIED], meta.get("tokenizer") or {}
    return sum(not could_give(settings, word) for word in tried) > _MOST_FOREIGN_WORDS * len(tried)


def _outdated(path: PathLike, meta: Meta, warn: bool = True) -> Meta:
    if warn:
        log.warning(
            f"{meta_path(path)}: describes an earlier {os.fspath(path)}, so its tokeniser and options are "
            "not used; delete it, and give the tokeniser's options yourself"
        )
    return {key: value for key, value in meta.items() if key in ("meta_version", "kind", *_CHECKED_KEYS)}


def stored_meta(path: PathLike, **field_types: type) -> Meta:
    """Return the metadata file's content, or nothing, without asking whether it still fits the file."""
    name = meta_path(path)
    if not is_regular_file(path) or not os.path.isfile(name):
        return {}
    with open_input(name) as stream:
        try:
            meta = json.loads(stream.read(min(os.path.getsize(name), MAX_RECORD_BYTES)))
        except (ValueError, RecursionError):
            meta = None
    if not (
        isinstance(meta, dict)
        and isinstance(meta.get("meta_version"), int)
        and isinstance(meta.get("kind"), str)
        and isinstance(meta.get("tokenizer", {}), dict)
        and isinstance(meta.get("tokenizer", {}).get("delimiter", ""), str)
        and all(isinstance(meta[key], kind) for key, kind in field_types.items() if key in meta)
    ):
        raise WordvecError(f"{name}: damaged, or not written by wordvec; delete it to go on without it")
    if meta["meta_version"] > META_VERSION:
        raise WordvecError(f"{name}: written by a newer wordvec; upgrade, or delete it to go on without it")
    return meta
