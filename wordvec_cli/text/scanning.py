"""Tokenises the blocks of a corpus on all threads, and counts their words."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from wordvec_cli.core.arrays import Int32s, Int64s
from wordvec_cli.core.limits import MAX_TOKEN_BYTES
from wordvec_cli.core.messages import Advance, WordvecError, log, progress, quoted
from wordvec_cli.core.options.corpus import TextOptions, VocabOptions
from wordvec_cli.core.parallel import Result, ordered_map
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.kernels.text.interning import LINE_END, renumber
from wordvec_cli.streams.inputs import count_byte
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.reading import Columns
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.swapping import Swapper, report_swaps, with_pairs_read
from wordvec_cli.text.tokenizers import Tokenizer, unspaced_warning
from wordvec_cli.text.word_table import Detokenizer, WordTable, as_written, join_text

WordCount = tuple[Vocabulary, int, int]  # The two numbers count the tokens and the distinct words.


@dataclass(frozen=True)
class Tokens:
    """A block's tokens, as `ids` into a list of the block's distinct words, with LINE_END for each line end.

    `spelled` is that list, with a space after each word. A word is listed twice if two spellings were
    lower-cased or normalised to it, or if `--swap` added it; then its count may be 0.
    """

    ids: Int32s
    spelled: bytes
    counts: Int64s
    block: Block
    swaps: Counter[str] = field(default_factory=Counter)


def tokenize_block(block: Block, tokenizer: Tokenizer) -> Tokens:
    """Split a block into tokens. Its own small word table stays in the processor's cache."""
    table = WordTable(min(len(block.data), 1 << 15))
    ids = table.add(tokenizer.split(block.data))
    spelled = tokenizer.fold(table.spelled())
    if len(spelled) > MAX_TOKEN_BYTES:
        ends = np.flatnonzero(np.frombuffer(spelled, np.uint8) == ord(" "))
        too_long = np.diff(ends, prepend=-1) > MAX_TOKEN_BYTES + 1
        if too_long.any():
            lines = int(np.count_nonzero(ids[: np.argmax(ids == too_long.argmax())] == LINE_END))
            raise WordvecError(
                f"{block.place(lines)}: a token of more than {MAX_TOKEN_BYTES:,} bytes, the limit; "
                "remove it, or for text without spaces pass --tokenizer ja, zh or words"
            )
    return Tokens(ids, spelled, table.counts, block)


def scan(sources: Sources, work: Callable[[Tokens], Result], columns: Columns = ()) -> Iterator[Result]:
    """Pass each block's tokens to `work`, on some thread, and yield the results in order."""

    def noting(tokens: Tokens) -> tuple[Result, bool, Counter[str]]:
        return work(tokens), bool(tokens.spelled), tokens.swaps

    text = with_pairs_read(sources.text, bool(sources.text.field) or sources.in_memory is not None)
    blocks, has_tokens, swaps = sources.blocks(columns), False, Counter[str]()
    with progress("reading", sources.plain_size(), "bytes") as advance:
        for result, has_some, some in scan_blocks(blocks, text, sources.threads, noting, advance):
            has_tokens, swaps = has_tokens or has_some, swaps + some
            yield result
    check_reading(sources.label, text, has_tokens, swaps)


def check_reading(label: str, text: TextOptions, has_tokens: bool, swaps: Counter[str]) -> None:
    if not has_tokens:
        raise WordvecError(f"{label}: has no tokens; give a corpus of text")
    if text.swap is not None:
        report_swaps(label, swaps)


def scan_blocks(
    blocks: Iterable[Block],
    text: TextOptions,
    threads: int,
    work: Callable[[Tokens], Result],
    advance: Advance = lambda size: None,
    lines_before: int = 0,
) -> Iterator[Result]:
    """As `scan`, for any part of a corpus, even an empty one. Only `--swap` needs `lines_before`."""
    swapper = None if text.swap is None else Swapper(text)

    def placed() -> Iterator[tuple[Block, int]]:
        may_warn, line = True, lines_before
        for block in blocks:
            if may_warn and (warning := unspaced_warning(block.data, text) or _quotes_warning(block, text)):
                log.warning(f"{block.label}: {warning}")
                may_warn = False
            advance(len(block.data))
            yield block, line
            line += count_byte(block.data, "\n") if swapper else 0

    def task(block: Block, line: int) -> Result:
        tokens = tokenize_block(block, tokenizer)
        if swapper:
            spelled, counts, swaps = swapper.swap(tokens.ids, tokens.spelled, tokens.counts, line)
            tokens = replace(tokens, spelled=spelled, counts=counts, swaps=swaps)
        return work(tokens)

    with Tokenizer(text) as tokenizer:
        yield from ordered_map(lambda place: task(*place), placed(), threads)


def _quotes_warning(block: Block, text: TextOptions) -> str | None:
    """A warning if lines of items were saved as CSV, with quotes around an item."""
    if not text.delimiter or text.no_quoting or block.row_ends is not None or b'"' not in block.data:
        return None
    mark = re.escape(text.delimiter)
    if item := re.search(f'(?m)(?:^|{mark}) *("[^"\n]*") *(?:$|{mark})', block.data.decode()):
        return (
            f"--delimiter keeps the quotes of {quoted(item[1])}, and splits inside them; use another "
            "delimiter, or a row for each item with --group-by, or pass --no-quoting if this is meant"
        )
    return None


class WordCounter:
    """Counts a corpus's words: all of them, or only `words`. Threads may share one.

    New words get their ids in whatever order the threads come, so no result may depend on those.
    """

    def __init__(self, words: list[str] | None = None) -> None:
        self.table = WordTable(len(words) if words else 1 << 17)
        self.table.add_words(words or [])
        self.tokens, self.swaps = 0, Counter[str]()
        self._new_words = words is None
        self._lock = threading.Lock()

    def count(self, tokens: Tokens) -> Int32s:
        """Count a block. Return this counter's id for each of its words, and then LINE_END."""
        total = int(tokens.counts.sum())
        with self._lock:
            self.tokens += total
            self.swaps += tokens.swaps
            return self.table.add(tokens.spelled + b"\n", tokens.counts, new_words=self._new_words)

    def encode(self, tokens: Tokens) -> Int32s:
        """Count a block. Return its tokens as this counter's ids, without unknown words and empty lines."""
        return tokens.ids[: renumber(tokens.ids, self.count(tokens))]


def count_words(sources: Sources, limits: VocabOptions) -> WordCount:
    counter = WordCounter()
    for _ in scan(sources, counter.count):
        pass
    return counter.table.most_frequent(limits, sources.label)[0], counter.tokens, counter.table.distinct


def tokenized_text(sources: Sources) -> Iterator[bytes]:
    """The corpus as UTF-8 with one space between tokens, or else the delimiter."""
    pieces = scan(sources, lambda tokens: Detokenizer(tokens.spelled)(tokens.ids))
    return as_written(join_text(pieces), sources.text)
