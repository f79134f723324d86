"""A corpus as tokenised lines: a line for a line, blank ones kept."""

from collections.abc import Iterator

import numpy as np

from wordvec_cli.core.arrays import Int32s
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.kernels.interning import LINE_END, UNKNOWN
from wordvec_cli.text.scanning import Tokens, scan
from wordvec_cli.text.sources import Corpus, find_sources

__all__ = ["LINE_END", "UNKNOWN", "line_ids", "token_lines"]


def token_lines(corpus: Corpus, text: TextOptions, threads: int | None = None) -> Iterator[list[str]]:
    """Each line's tokens."""
    line: list[str] = []
    for tokens in scan(find_sources(corpus), text, thread_count(threads), lambda tokens: tokens):
        flat = np.array(tokens.spelled.decode().split(" "), object)[tokens.ids].tolist()
        start = 0
        for end in np.flatnonzero(tokens.ids == LINE_END).tolist():
            yield line + flat[start:end]
            line, start = [], end + 1
        line += flat[start:]


def line_ids(
    corpus: Corpus, words: list[str], text: TextOptions, threads: int | None = None
) -> Iterator[Int32s]:
    """Blocks of each token's position in `words`, or UNKNOWN, with LINE_END after every line.

    A long line goes on from one block to the next.
    """
    positions = {word: position for position, word in reversed(list(enumerate(words)))}

    def look_up(tokens: Tokens) -> Int32s:
        found = [positions.get(word, UNKNOWN) for word in tokens.spelled.decode().split(" ")[:-1]]
        return np.array([*found, LINE_END], np.int32)[tokens.ids]

    return scan(find_sources(corpus), text, thread_count(threads), look_up)
