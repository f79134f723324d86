"""The file of words, one a line, that lies beside a bare matrix."""

import codecs
import os

from wordvec_cli.core.options.vector_files import FORMATS
from wordvec_cli.formats.meta import Meta
from wordvec_cli.formats.vectors.source import Source, open_source
from wordvec_cli.streams import PathLike, format_suffix, is_regular_file, meta_path


def word_list_path(path: PathLike, format_name: str) -> str:
    """Return the word list's name: `v.words.txt` for `v.npy` and for `v.npy.gz`."""
    stem, suffix = os.fspath(path), format_suffix(path)
    if suffix in (".npy", ".tsv"):
        stem = stem[: stem.rindex(".", 0, len(stem) if stem.lower().endswith(suffix) else stem.rindex("."))]
    return f"{stem}{FORMATS[format_name].word_list}"


def word_lists_beside(path: PathLike) -> list[str]:
    """Return the existing files that may hold the words of the vectors at `path`."""
    suffix = format_suffix(path)
    names = (name for name, kind in FORMATS.items() if kind.word_list)
    own = [name for name in names if suffix == FORMATS[name].suffix or suffix not in (".npy", ".tsv")]
    return [beside for name in own if os.path.isfile(beside := word_list_path(path, name))]


def read_word_list(matrix: Source, format_name: str, rows: int, meta: Meta) -> list[str]:
    import hashlib  # a query on safetensors need not load OpenSSL

    if not is_regular_file(matrix.path):
        raise matrix.error("a matrix with no words; give its file's name, so that its word list can be found")
    path = word_list_path(matrix.path, format_name)
    if not os.path.exists(path):
        raise matrix.error(f"a matrix with no words; put them in {path}, one a line")
    with open_source(path, matrix.options) as source:
        source.recode_wide_text()
        keys = b"".join(source.blocks()).removeprefix(codecs.BOM_UTF8).splitlines()
        if len(keys) != rows:
            keys = [key for key in keys if key]
        if len(keys) != rows:
            raise matrix.error(f"has {rows:,} rows, but {path} has {len(keys):,} words; write both again")
        if meta.get("words_sha256") not in (None, hashlib.sha256(b"\n".join(keys)).hexdigest()):
            raise matrix.error(
                f"was written with other words than {path} has; write both again or, if you edited the "
                f"words, delete {meta_path(matrix.path)}"
            )
        return source.decode(keys, range(1, rows + 1), "line")
