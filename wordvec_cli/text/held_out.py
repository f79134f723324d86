"""Reads held-out lines as each set of vectors would tokenise them, for `analysis.held_out` to score."""

from collections.abc import Iterator
from contextlib import ExitStack

from wordvec_cli.analysis.evaluation import HitRate
from wordvec_cli.analysis.held_out import hide_tokens, hit_rates
from wordvec_cli.core.arrays import Int32s
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.counting import VocabOptions
from wordvec_cli.core.options.evaluation import EvaluationOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.core.report import log, progress
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.text.sources import Corpus, find_sources
from wordvec_cli.text.token_ids import TokenIds, read_ids, read_token_ids

_IDS_AT_ONCE = 1 << 14


class HeldOutCorpus:
    """A corpus that is read once for each tokeniser. Its temporary files last as long as `stack`."""

    def __init__(self, corpus: Corpus, text: TextOptions, run: RunOptions, stack: ExitStack) -> None:
        self._sources, self._text, self._run, self._stack = find_sources(corpus), text, run, stack
        self._read: dict[TextOptions, TokenIds] = {}

    def score(self, vectors: WordVectors, options: EvaluationOptions) -> list[dict[str, HitRate]]:
        """Return the vectors' hit rates, and those of guessing the commonest words."""
        recorded = vectors.meta.get("tokenizer") or {}
        is_default = recorded.get("tokenizer", "whitespace") == "whitespace"
        if self._text.group_by and is_default and any(" " in word for word in vectors):
            recorded = {"delimiter": "\t"} | recorded  # trained on lists from Python, whose items stay whole
        text = self._text.preferred_to(recorded or None)
        if text not in self._read:
            reading = read_token_ids(self._sources, None, text, VocabOptions(min_count=1), self._run)
            self._read[text] = self._stack.enter_context(reading)
        corpus = self._read[text]
        if vectors.contexts is None:
            log.info(f"{vectors.name}: has no context vectors (--keep-contexts), so it guesses by cosine")
        if 0 < options.held_out_top < len(vectors):
            vectors = vectors.taking(range(options.held_out_top))
        lines = hide_tokens(_blocks(corpus))
        rates = hit_rates(vectors, corpus.vocabulary.words, lines, options.unknown == "wrong")
        if not rates[0]["all"].answered:
            raise WordvecError(
                f"{corpus.label}: no line has two different words of {vectors.name}; "
                "read it as in training, with the same --field, --group-by and --tokenizer"
            )
        return rates


def _blocks(corpus: TokenIds) -> Iterator[Int32s]:
    with progress("predicting", corpus.length, "tokens") as advance:
        for start in range(0, corpus.length, _IDS_AT_ONCE):
            yield (ids := read_ids(corpus.store, start, _IDS_AT_ONCE))
            advance(len(ids))
