"""The words that `convert --words` keeps: a list's, or a vocabulary's."""

import re

from wordvec_cli.formats.vectors.source import copy_of_pipe
from wordvec_cli.formats.vocabulary import read_vocabulary
from wordvec_cli.formats.word_lists import read_words
from wordvec_cli.streams import PathLike, is_regular_file, open_input

_HEAD_BYTES = 1 << 16
_COUNTED = re.compile(rb"\S[ \t]+\d+\s*$")


def read_chosen_words(path: PathLike) -> list[str]:
    with open_input(path) as stream:
        if not is_regular_file(path):
            with copy_of_pipe(iter(lambda: stream.read(_HEAD_BYTES), b""), stream.label) as copy:
                return read_chosen_words(copy)
        head = stream.read(_HEAD_BYTES)
    lines = [line for line in head.splitlines()[: -1 if len(head) == _HEAD_BYTES else None] if line.strip()]
    return read_vocabulary(path).words if lines and all(map(_COUNTED.search, lines)) else read_words(path)
