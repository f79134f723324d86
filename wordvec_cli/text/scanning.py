"""The one pass over a corpus: its blocks, tokenised on all threads."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.limits import MAX_TOKEN_BYTES
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.core.report import Advance, log, progress
from wordvec_cli.kernels.text.interning import LINE_END, renumber
from wordvec_cli.text.sources import Block, Sources
from wordvec_cli.text.tokenizers import Tokenizer
from wordvec_cli.text.word_table import WordTable

Result = TypeVar("Result")

_SAMPLE_BYTES = 8192
_JAPANESE_RUN = re.compile("[ぁ-ヿ一-鿿]+")
_UNSPACED_RUN = 4  # segmented Japanese averages under two characters a word


@dataclass(frozen=True)
class Tokens:
    """A block's tokens, as `ids` into its own few words, with LINE_END for every line end.

    `spelled` has each word followed by a space. Words that differed only before folding appear twice.
    """

    ids: Int32s
    spelled: bytes
    counts: Int64s


def tokenize_block(block: Block, tokenizer: Tokenizer) -> Tokens:
    """A block's own table stays in the cache, and leaves little for the table that threads share."""
    table = WordTable(min(len(block.data), 1 << 15))
    ids = table.add(tokenizer.split(block.data))
    spelled = tokenizer.fold(table.spelled())
    if len(spelled) > MAX_TOKEN_BYTES:
        ends = np.flatnonzero(np.frombuffer(spelled, np.uint8) == ord(" "))
        too_long = np.diff(ends, prepend=-1) > MAX_TOKEN_BYTES + 1
        if too_long.any():
            line = block.first_line + np.count_nonzero(ids[: np.argmax(ids == too_long.argmax())] == LINE_END)
            raise WordvecError(
                f"{block.label}: line {line}: a token of more than {MAX_TOKEN_BYTES:,} bytes, the limit; "
                "remove it, or for text without spaces pass --tokenizer ja or words"
            )
    return Tokens(ids, spelled, table.counts)


def scan(
    sources: Sources, text: TextOptions, threads: int, work: Callable[[Tokens], Result]
) -> Iterator[Result]:
    """Pass each block's tokens to `work`, on some thread, and yield the results in order."""
    has_tokens = False

    def noting(tokens: Tokens) -> Result:
        nonlocal has_tokens
        if tokens.spelled:
            has_tokens = True
        return work(tokens)

    with progress("reading", sources.plain_size(), "bytes") as advance:
        yield from scan_blocks(sources.blocks(text), text, threads, noting, advance)
    if not has_tokens:
        raise WordvecError(f"{sources.label}: has no tokens; give a corpus of text")


def scan_blocks(
    blocks: Iterable[Block],
    text: TextOptions,
    threads: int,
    work: Callable[[Tokens], Result],
    advance: Advance = lambda size: None,
) -> Iterator[Result]:
    """As `scan`, for any part of a corpus, even an empty one."""

    def watched() -> Iterator[Block]:
        may_warn = text.tokenizer != "ja"
        for block in blocks:
            if may_warn and _is_unspaced_japanese(block.data[:_SAMPLE_BYTES]):
                log.warning(
                    f"{block.label}: looks like Japanese without spaces between words; pass --tokenizer ja"
                )
                may_warn = False
            advance(len(block.data))
            yield block

    with Tokenizer(text) as tokenizer:
        yield from ordered_map(lambda block: work(tokenize_block(block, tokenizer)), watched(), threads)


def _is_unspaced_japanese(sample: bytes) -> bool:
    if b"\xe3\x81" not in sample:  # how most hiragana start
        return False
    text = sample.decode(errors="ignore")
    runs = _JAPANESE_RUN.findall(text)
    return sum(map(len, runs)) >= max(_UNSPACED_RUN * len(runs), len(text) / 3)


class WordCounter:
    """Counts of a corpus's words: of all of them, or only of `words`. Threads may share one.

    New words get their ids in whatever order the threads come, so no result may depend on those.
    """

    def __init__(self, words: list[str] | None = None) -> None:
        self.table = WordTable(len(words) if words else 1 << 17)
        self.table.add_words(words or [])
        self.tokens = 0
        self._new_words = words is None
        self._lock = threading.Lock()

    def count(self, tokens: Tokens) -> Int32s:
        """Count a block. Return the id here of each of its words, and then LINE_END."""
        total = int(tokens.counts.sum())
        with self._lock:
            self.tokens += total
            return self.table.add(tokens.spelled + b"\n", tokens.counts, new_words=self._new_words)

    def encode(self, tokens: Tokens) -> Int32s:
        """Count a block. Return its ids here, without unknown words and empty lines."""
        return tokens.ids[: renumber(tokens.ids, self.count(tokens))]
