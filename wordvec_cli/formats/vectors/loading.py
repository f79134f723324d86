"""Reads any vector file, and checks it against its metadata. A format's module is imported only if needed."""

import importlib
import os
from types import ModuleType

from wordvec_cli.core.options.vector_files import FORMATS, SUFFIXES, ReadOptions
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.formats.meta import checked_against_words, read_meta
from wordvec_cli.formats.vectors.detect import detect
from wordvec_cli.formats.vectors.source import Source, open_source
from wordvec_cli.formats.vectors.word_list import word_list_path
from wordvec_cli.streams import PathLike, format_suffix, meta_path

# These describe one file. The other keys describe the vectors, and follow them from file to file.
FILE_KEYS = {"meta_version", "kind", "written_by", "format", "words", "dim", "digits", "words_sha256"}


def read_vectors(path: PathLike, options: ReadOptions, top: int | None, threads: int | None) -> WordVectors:
    with open_source(path, options, threads) as source:
        return read_source(source, top)[0]


def read_source(source: Source, top: int | None = None) -> tuple[WordVectors, str]:
    """Return the vectors, and the name of their format."""
    meta = read_meta(source.path, format=str, words=int, dim=int, tokenizer=dict) or {}
    meta_name = meta_path(source.path)
    if meta.get("kind", "vectors") != "vectors":
        raise source.error(
            f"not vectors: {meta_name} gives its kind as {quoted(meta['kind'])}; give the trained vectors, "
            "or delete that metadata file if it is out of date"
        )
    found = detect(source, meta.get("format") or _suggested_by_name(source.path))
    vectors: WordVectors = format_module(found.format).read(source, found, meta, top)
    if FORMATS[found.format].holds_meta:
        meta = dict(vectors.meta)
    else:
        words = meta.get("words", len(vectors))
        if (min(words, top or words), meta.get("dim", vectors.dim)) != (len(vectors), vectors.dim):
            raise source.error(
                f"has {len(vectors):,} words of {vectors.dim} dimensions, but {meta_name} says {words:,} of "
                f"{meta.get('dim', vectors.dim)}; get a whole copy or, after an edit, delete that file"
            )
        meta = checked_against_words(source.path, meta, vectors.words)
    return vectors.described({key: meta[key] for key in meta if key not in FILE_KEYS}), found.format


def format_module(name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{FORMATS[name].module}")


def _suggested_by_name(path: PathLike) -> str | None:
    name = SUFFIXES.get(format_suffix(path))
    return (
        None if name and FORMATS[name].word_list and not os.path.exists(word_list_path(path, name)) else name
    )
