"""Write vectors in the format that the options or the output's suffix ask for."""

from contextlib import ExitStack

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.formats.meta import open_described
from wordvec_cli.formats.vectors import binary, npy, projector, safetensors, text
from wordvec_cli.formats.vectors.keys import WHITESPACE, encode_words
from wordvec_cli.formats.vectors.loading import FILE_KEYS, SUFFIXES
from wordvec_cli.formats.vectors.rows import first_non_finite, quoted
from wordvec_cli.formats.vectors.word_list import WORD_LIST_SUFFIXES, word_list_path, writing_word_list
from wordvec_cli.streams import (
    PathLike,
    check_output,
    format_suffix,
    is_replaceable,
    open_output,
    output_name,
)

_BINARY = ("binary", "safetensors", "npy")
# What a word cannot contain, where that is less than all whitespace.
_SEPARATORS = {"safetensors": "\n", "npy": "\n\r", "projector": "\n\r\t"}


def output_format(path: PathLike, options: WriteOptions) -> str:
    return options.format or SUFFIXES.get(format_suffix(path), "text")


def check_destination(path: PathLike, options: WriteOptions) -> None:
    name = output_format(path, options)
    if name in WORD_LIST_SUFFIXES and not is_replaceable(path):
        check_output(path)
        raise OptionError(f"--format {name} writes two files, so it needs -o FILE, not {output_name(path)}")
    check_output(path, binary=name in _BINARY)
    if name in WORD_LIST_SUFFIXES:
        check_output(word_list_path(path, name))


def write_vectors(vectors: Vectors, path: PathLike, options: WriteOptions, threads: int) -> None:
    check_destination(path, options)
    name, label, matrix = output_format(path, options), output_name(path), vectors.matrix
    if (bad := first_non_finite(matrix)) is not None:
        raise WordvecError(
            f"{label}: not written: a value of {quoted(vectors.words[bad])} is not a finite float32"
        )
    words = projector.visible_labels(vectors.words, label) if name == "projector" else vectors.words
    keys = encode_words(words, _SEPARATORS.get(name, WHITESPACE), label)
    if name == "safetensors":
        with open_output(path, binary=True) as stream:
            safetensors.write(stream, keys, vectors)
        return

    described = {key: value for key, value in vectors.meta.items() if key not in FILE_KEYS}
    described |= {"format": name, "words": len(keys), "dim": vectors.dim}
    if name not in _BINARY:
        described["digits"] = options.digits
    with ExitStack() as stack:
        if name in WORD_LIST_SUFFIXES:
            described["words_sha256"] = stack.enter_context(writing_word_list(path, name, keys))
        stream, meta = stack.enter_context(open_described(path, "vectors", binary=name in _BINARY))
        meta |= described
        if name == "binary":
            binary.write(stream, keys, matrix)
        elif name == "npy":
            npy.write(stream, matrix)
        elif name == "projector":
            projector.write(stream, matrix, options.digits, threads)
        else:
            text.write(stream, keys, matrix, options.digits, threads, header=name == "text")
