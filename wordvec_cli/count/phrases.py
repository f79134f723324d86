"""Find collocations and join them, on a corpus's ids."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Cooccurrences, Doubles, Int32s, Int64s
from wordvec_cli.core.limits import MAX_TOKEN_BYTES
from wordvec_cli.core.messages import log
from wordvec_cli.core.options.corpus import CooccurOptions, PhraseOptions, RunOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.count.cooccurrences import CountingPlan, count_cooccurrences
from wordvec_cli.kernels.text.rewriting import join_pairs
from wordvec_cli.streams import Scratch
from wordvec_cli.text.scanning import WordCounter, scan
from wordvec_cli.text.sources import Sources
from wordvec_cli.text.token_ids import IDS_AT_ONCE, id_pieces, read_ids
from wordvec_cli.text.word_table import Detokenizer, WordTable, as_written, join_text

_NEIGHBOURS = CooccurOptions(window=1, context="left", weighting="flat")


class Phrase(NamedTuple):
    """Two tokens that passed the threshold, and how often they stood side by side."""

    text: str
    occurrences: int
    score: float


@contextmanager
def join_collocations(
    sources: Sources, options: PhraseOptions
) -> Iterator[tuple[list[Phrase], Iterator[bytes]]]:
    """Give the phrases of each pass, best first, and the text with them joined. The corpus is read once."""
    run, counter = sources.run, WordCounter()
    with ExitStack() as stack:
        store = stack.enter_context(Scratch(run.temp_dir))
        for ids in scan(sources, lambda tokens: counter.count(tokens)[tokens.ids]):
            store.write(ids)

        phrases: list[Phrase] = []
        for number in range(1, options.passes + 1):
            tokens = int(counter.table.counts.sum())
            with store as before:
                store = stack.enter_context(Scratch(run.temp_dir))
                found = _one_pass(before, store, counter.table, options, run)
            joins = tokens - int(counter.table.counts.sum())
            log.info(f"pass {number}: {len(found):,} phrases, joined in {joins:,} places")
            if not found:
                break
            phrases += sorted(found, key=lambda phrase: (-phrase.score, phrase.text, phrase.occurrences))

        pieces = ordered_map(Detokenizer(counter.table.spelled()), id_pieces(store), sources.threads)
        yield phrases, as_written(join_text(pieces), sources.text)


def _one_pass(
    before: Scratch, after: Scratch, table: WordTable, options: PhraseOptions, run: RunOptions
) -> list[Phrase]:
    """Rewrite `before` into `after`, and bring the table's words and counts up to date."""
    counts, sizes = table.counts.copy(), table.sizes()
    total, longest = float(counts.sum()), MAX_TOKEN_BYTES - len(options.delimiter.encode())

    def select(pairs: Cooccurrences) -> tuple[Int32s, Int32s, Doubles, Doubles]:
        pairs = pairs[pairs["value"] >= options.min_count]
        first, second, together = pairs["word1"] - 1, pairs["word2"] - 1, pairs["value"]
        scores = _scores(together, counts[first], counts[second], total, options)
        chosen = (scores > options.least_score) & (sizes[first] + sizes[second] <= longest)
        return first[chosen], second[chosen], together[chosen], scores[chosen]

    bands = count_cooccurrences(CountingPlan(counts, _NEIGHBOURS), before, run, select)
    first, second, together, scores = map(np.concatenate, zip(*bands, strict=True))
    texts = list(map(options.delimiter.join, zip(table.words(first), table.words(second), strict=True)))
    joined = table.add_words(texts)  # the corpus may hold `new_york` already
    starts = np.searchsorted(first, np.arange(len(counts) + 1))

    table.counts.fill(0)
    done = 0
    while len(ids := read_ids(before, done, IDS_AT_ONCE)):
        written, read = join_pairs(ids, starts, second, joined, table.counts)
        after.write(ids[:written])
        done += read
    return list(map(Phrase, texts, together.astype(np.int64).tolist(), scores.tolist()))


def _scores(
    together: Doubles, first: Int64s, second: Int64s, total: float, options: PhraseOptions
) -> Doubles:
    apart = first.astype(np.float64) * second
    if options.score == "word2phrase":
        return (together - options.min_count) * total / apart
    return np.log(together * total / apart) / -np.log(together / total)
