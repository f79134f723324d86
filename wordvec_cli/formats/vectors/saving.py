"""Write vectors in the format that the options or the output's suffix ask for."""

from contextlib import ExitStack
from dataclasses import replace

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.vector_files import FORMATS, SUFFIXES, WriteOptions
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.formats.meta import open_described
from wordvec_cli.formats.vectors import projector
from wordvec_cli.formats.vectors.keys import encode_words
from wordvec_cli.formats.vectors.loading import FILE_KEYS, format_module
from wordvec_cli.formats.vectors.rows import first_non_finite
from wordvec_cli.formats.vectors.word_list import word_list_path, writing_word_list
from wordvec_cli.streams import (
    PathLike,
    check_output,
    format_suffix,
    is_replaceable,
    open_output,
    output_name,
)


def output_format(path: PathLike, options: WriteOptions) -> str:
    return options.format or SUFFIXES.get(format_suffix(path), "text")


def check_destination(path: PathLike, options: WriteOptions) -> list[PathLike]:
    """Fail if the vectors cannot be written there. Returns the output, and its word list if it has one."""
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


def write_vectors(vectors: WordVectors, path: PathLike, options: WriteOptions, threads: int) -> None:
    check_destination(path, options)
    name, label, matrix = output_format(path, options), output_name(path), vectors.stored
    if (bad := first_non_finite(matrix)) is not None:
        raise WordvecError(
            f"{label}: not written: a value of {quoted(vectors.words[bad])} is not a finite float32"
        )
    words = projector.visible_labels(vectors.words, label) if name == "projector" else vectors.words
    keys = encode_words(words, FORMATS[name].separators, label)

    described = {key: value for key, value in vectors.meta.items() if key not in FILE_KEYS}
    described |= {"format": name, "words": len(keys), "dim": vectors.dim}
    if not FORMATS[name].binary:
        described["digits"] = options.digits
    with ExitStack() as stack:
        if FORMATS[name].word_list:
            described["words_sha256"] = stack.enter_context(writing_word_list(path, name, keys))
        if FORMATS[name].holds_meta:
            stream = stack.enter_context(open_output(path, binary=True))
        else:
            stream, meta = stack.enter_context(open_described(path, "vectors", binary=FORMATS[name].binary))
            meta |= described
        format_module(name).write(stream, keys, vectors, replace(options, format=name), threads)
