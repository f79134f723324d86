"""Scores vectors on a user's own lines: hide one token of each, and see if it is among ten guesses."""

import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import islice

import numpy as np

from wordvec_cli.analysis.evaluation import HitRate, count_answered
from wordvec_cli.analysis.search import SCORES_AT_ONCE, Candidates, logits
from wordvec_cli.core.arrays import Flags, Floats, Int32s, Int64s, unit_rows
from wordvec_cli.core.messages import WordvecError, log, tracked
from wordvec_cli.core.options.corpus import RunOptions, TextOptions, VocabOptions
from wordvec_cli.core.options.queries import EvaluationOptions
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.text.sources import Corpus, find_sources
from wordvec_cli.text.token_ids import IDS_AT_ONCE, TokenIds, id_pieces, read_token_ids

GUESSES, COMMON_WORDS = 10, 100
_Z = 1.959964  # for 95% intervals


def hide_tokens(blocks: Iterable[Int32s]) -> Iterator[Int32s]:
    """Yield the distinct ids of each line that has two, with the one to hide first. -1 ends a line.

    The choice does not depend on the vectors, so all files are asked the same questions.
    """
    random, begun = np.random.default_rng(0), list[Int32s]()
    for block in blocks:
        *lines, rest = np.split(block, np.flatnonzero(block < 0) + 1)
        for line in lines:
            if len(ids := np.unique(np.concatenate([*begun, line[:-1]]))) > 1:
                yield random.permutation(ids)
            begun = []
        begun.append(rest)


def hit_rates(
    vectors: WordVectors, words: list[str], lines: Iterator[Int32s], count_unknown: bool
) -> list[dict[str, HitRate]]:
    """Score the vectors, and then guessing the commonest words, on `lines` of ids into `words`.

    A line whose hidden token is unknown, or whose others all are, is skipped.
    `count_unknown` makes it a miss instead.
    """
    rows_of = np.array([vectors.index.get(word, -1) for word in words], np.int64)
    counts = -np.arange(len(vectors)) if vectors.counts is None else vectors.counts
    by_count = np.argsort(np.argsort(-counts, kind="stable"))  # 0 for the commonest word
    candidates = Candidates(vectors, None, None)

    def scores_of(queries: list[Int64s]) -> Floats:
        if vectors.contexts is not None:
            return logits(vectors, queries, 1.0)
        return candidates.rough(np.array([unit_rows(vectors.stored[rows]).sum(axis=0) for rows in queries]))

    outcomes = [np.zeros((4, 0), np.bool_)]
    while batch := [rows_of[ids] for ids in islice(lines, 1 + SCORES_AT_ONCE // len(vectors))]:
        outcome = np.zeros((4, len(batch)), np.bool_)  # rare, answered, the vectors' hit, the baseline's hit
        outcome[0] = [rows[0] < 0 or by_count[rows[0]] >= COMMON_WORDS for rows in batch]
        asked = [place for place, rows in enumerate(batch) if rows[0] >= 0 and rows[1:].max() >= 0]
        queries = [batch[place][batch[place] >= 0][1:] for place in asked]
        for place, query, scores in zip(asked, queries, scores_of(queries) if asked else (), strict=True):
            hidden, scores[query] = batch[place][0], -np.inf
            own = scores[hidden]  # of equal scores, the earlier word's is ahead
            ahead = np.count_nonzero(scores[:hidden] >= own) + np.count_nonzero(scores[hidden:] > own)
            commoner = by_count[hidden] - np.count_nonzero(by_count[query] < by_count[hidden])
            outcome[1:, place] = True, ahead < GUESSES, commoner < GUESSES
        outcomes.append(outcome)
    rare, answered, *hits = np.hstack(outcomes)
    sections = {"all": np.ones_like(rare), "rare": rare}
    return [
        {name: _hit_rate(hit[part], answered[part], count_unknown) for name, part in sections.items()}
        for hit in hits
    ]


def _hit_rate(hits: Flags, answered: Flags, count_unknown: bool) -> HitRate:
    """Return the share of hits, with Wilson's interval."""
    counts = vars(count_answered(answered)) | {"right": (right := int(hits.sum()))}
    if not (trials := len(hits) if count_unknown else counts["answered"]):
        return HitRate(hit_rate=None, low=None, high=None, **counts)
    centre = (right + _Z**2 / 2) / (trials + _Z**2)
    half = _Z * math.sqrt(right * (trials - right) / trials + _Z**2 / 4) / (trials + _Z**2)
    return HitRate(hit_rate=right / trials, low=max(centre - half, 0), high=min(centre + half, 1), **counts)


class HeldOutCorpus:
    """A corpus that is read once for each tokeniser. Its temporary files last as long as `stack`."""

    def __init__(self, corpus: Corpus, text: TextOptions, run: RunOptions, stack: ExitStack) -> None:
        self._sources, self._text, self._stack = find_sources(corpus).read_as(text, run), text, stack
        self._read: dict[TextOptions, TokenIds] = {}

    def score(self, vectors: WordVectors, options: EvaluationOptions) -> list[dict[str, HitRate]]:
        """Return the vectors' hit rates, and those of guessing the commonest words."""
        recorded = vectors.meta.get("tokenizer") or {}
        is_default = recorded.get("tokenizer", "whitespace") == "whitespace"
        if self._text.group_by and is_default and any(" " in word for word in vectors):
            recorded = {"delimiter": "\t"} | recorded  # trained on lists from Python, whose items stay whole
        text = self._text.preferred_to(recorded or None)
        if text not in self._read:
            reading = read_token_ids(self._sources.read_as(text), None, VocabOptions(min_count=1))
            self._read[text] = self._stack.enter_context(reading)
        corpus = self._read[text]
        if vectors.contexts is None:
            log.info(f"{vectors.name}: has no context vectors (--keep-contexts), so it guesses by cosine")
        if 0 < options.held_out_top < len(vectors):
            vectors = vectors.taking(range(options.held_out_top))
        parts = -(-corpus.length // IDS_AT_ONCE)
        lines = hide_tokens(tracked("predicting", id_pieces(corpus.store), "parts", parts))
        rates = hit_rates(vectors, corpus.vocabulary.words, lines, options.unknown == "wrong")
        if not rates[0]["all"].answered:
            raise WordvecError(
                f"{corpus.label}: no line has two different words of {vectors.name}; "
                "read it as in training, with the same --field, --group-by and --tokenizer"
            )
        return rates
