"""Writes vectors in the format that the options or the output's suffix ask for."""

import codecs
import hashlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace

from wordvec_cli.core.arrays import Floats, row_ranges
from wordvec_cli.core.messages import OptionError, WordvecError, log, quoted
from wordvec_cli.core.options.vector_files import FORMATS, SUFFIXES, WriteOptions
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.formats.meta import Meta, open_with_meta
from wordvec_cli.formats.vectors import npy, text
from wordvec_cli.formats.vectors.loading import FILE_KEYS, format_module
from wordvec_cli.formats.vectors.rows import first_non_finite
from wordvec_cli.formats.vectors.source import word_list_path
from wordvec_cli.streams.outputs import check_output, choose_format, open_output
from wordvec_cli.streams.paths import PathLike, is_replaceable, output_name
from wordvec_cli.streams.temporary import StoredArray

_VALUES_AT_ONCE = 1 << 21


@dataclass(frozen=True, eq=False)
class StoredRows:
    """Finite float32 vectors that wait in a temporary file. Without `keys` they are numbered from 1."""

    stored: StoredArray
    keys: list[str] | None
    meta: Meta

    def whole(self) -> WordVectors:
        keys = self.keys or list(map(str, range(1, self.stored.shape[0] + 1)))
        return WordVectors(keys, self.stored[:], name="the documents", meta=self.meta)


def output_format(path: PathLike, options: WriteOptions, *, warn: bool = False) -> str:
    return choose_format(path, options.format, SUFFIXES, "text", warn=warn)


def check_destination(path: PathLike, options: WriteOptions) -> list[PathLike]:
    """Fail if the vectors cannot be written there. Return the output, and its word list if it has one."""
    name = output_format(path, options)
    if options.dtype != "float32" and name != "safetensors":
        raise OptionError(f"--dtype {options.dtype} needs a .safetensors output, not {name}")
    if FORMATS[name].word_list and not is_replaceable(path):
        check_output(path)
        raise OptionError(f"--format {name} writes two files, so it needs -o FILE, not {output_name(path)}")
    check_output(path, binary=FORMATS[name].binary)
    if not FORMATS[name].word_list:
        return [path]
    check_output(beside := word_list_path(path, name))
    return [path, beside]


def write_vectors(
    vectors: WordVectors | StoredRows, path: PathLike, options: WriteOptions, threads: int
) -> None:
    check_destination(path, options)
    name, label = output_format(path, options, warn=True), output_name(path)
    if "digits" in options.explicit and FORMATS[name].binary:
        log.warning(f"--digits has no effect on the {name} format, which does not write values as text")
    kind, write, options = FORMATS[name], format_module(name).write, replace(options, format=name)
    if isinstance(vectors, WordVectors) and (bad := first_non_finite(vectors.stored)) is not None:
        raise WordvecError(
            f"{label}: not written: a value of {quoted(vectors.words[bad])} is not a finite float32"
        )
    if kind.holds_meta:  # its words follow its values, which it may have to rescale, so it takes all at once
        whole = vectors if isinstance(vectors, WordVectors) else vectors.whole()
        write(path, _encoded(whole.words, name, label), whole, options.dtype)
        return
    size, dim = vectors.stored.shape
    with ExitStack() as stack:
        # The word list is put in place last. Its hash lets a reader catch a kill between the two files.
        word_list = stack.enter_context(open_output(word_list_path(path, name))) if kind.word_list else None
        stream, meta = stack.enter_context(open_with_meta(path, "vectors", binary=kind.binary))
        if name == "npy":
            npy.write_header(stream, (size, dim))
        elif name in ("text", "binary"):
            stream.write(b"%d %d\n" % (size, dim))
        digest = hashlib.sha256()
        for number, (keys, rows) in enumerate(_pieces(vectors, name, label)):
            if not number and keys[0].startswith(codecs.BOM_UTF8) and (word_list or name == "glove"):
                (word_list or stream).write(codecs.BOM_UTF8)  # for readers to drop, in place of the word's
            write(stream, keys, rows, options, threads)
            if word_list:
                word_list.write(b"\n".join(keys) + b"\n")
                word_list.flush()
                digest.update(b"\n" * (number > 0) + b"\n".join(keys))
        meta |= {key: value for key, value in vectors.meta.items() if key not in FILE_KEYS}
        meta |= {"format": name, "words": size, "dim": dim}
        meta |= {} if kind.binary else {"digits": options.digits}
        meta |= {"words_sha256": digest.hexdigest()} if word_list else {}


def _pieces(vectors: WordVectors | StoredRows, name: str, label: str) -> Iterator[tuple[list[bytes], Floats]]:
    """Yield the keys and the rows, in as many pieces as memory requires."""
    if isinstance(vectors, WordVectors):
        yield _encoded(vectors.words, name, label), vectors.matrix
        return
    keys, (size, dim) = _encoded(vectors.keys or [], name, label), vectors.stored.shape
    for part in row_ranges(size, max(dim, 32), _VALUES_AT_ONCE):
        yield keys[part] or [b"%d" % (row + 1) for row in range(part.start, part.stop)], vectors.stored[part]


def _encoded(words: list[str], name: str, label: str) -> list[bytes]:
    """Return the words in UTF-8, with `_` for what the format cannot hold. Distinct words stay distinct."""
    words = text.visible_labels(words, label) if name == "projector" else words
    separators, joined = FORMATS[name].separators, "".join(words)
    if any(separator in joined for separator in separators) or not all(words):
        table, taken = str.maketrans(separators, "_" * len(separators)), {*words, ""}
        changed = {word: key for word in words if (key := word.translate(table)) != word or not word}
        for word in changed:
            while changed[word] in taken:
                changed[word] += "_"
            taken.add(changed[word])
        first, words = next(iter(changed)), [changed.get(word, word) for word in words]
        log.warning(
            f"{label}: this format cannot hold the space in {quoted(first)}, "
            f"so it is written as {quoted(changed[first])}"
            + (f", and {len(changed) - 1:,} more likewise" if len(changed) > 1 else "")
            + ("; a .safetensors output keeps spaces" if " " in separators else "")
        )
    try:
        return [word.encode() for word in words]
    except UnicodeEncodeError as error:
        raise WordvecError(
            f"{label}: the word {quoted(error.object)} is not valid Unicode; remove it"
        ) from None
