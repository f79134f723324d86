"""The TensorFlow projector's two files: rows of tab-separated values, and their labels."""

from typing import BinaryIO

import numpy as np

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.messages import log
from wordvec_cli.core.options.vector_files import WriteOptions
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.formats.meta import Meta
from wordvec_cli.formats.vectors.rows import checked_vectors
from wordvec_cli.formats.vectors.source import Detected, Source, read_word_list
from wordvec_cli.formats.vectors.text import parse_blocks, write_lines


def read(source: Source, found: Detected, meta: Meta, top: int | None) -> WordVectors:
    source.check_shape(1, found.dim)
    values = bytearray()
    for parsed in parse_blocks(source, 0, found.dim, keyed=False):
        values += parsed.values.tobytes()
    matrix = np.frombuffer(values, np.float32).reshape(-1, found.dim)
    return checked_vectors(source, read_word_list(source, "projector", len(matrix), meta)[:top], matrix[:top])


def visible_labels(words: list[str], label: str) -> list[str]:
    """Spell out blank words, as `U+00A0`. The projector would skip them, and shift all later labels."""
    blank = [row for row, word in enumerate(words) if word and not word.replace("\ufeff", "").strip()]
    labels = list(words)
    for row in blank:
        labels[row] = "".join(f"U+{ord(char):04X}" for char in words[row])
    if blank:
        log.warning(
            f"{label}: the projector skips blank words, so they are spelled out, as {labels[blank[0]]}"
        )
    return labels


def write(stream: BinaryIO, keys: list[bytes], matrix: Floats, options: WriteOptions, threads: int) -> None:
    write_lines(stream, [b""] * len(keys), matrix, b"\t", options.digits, threads)
