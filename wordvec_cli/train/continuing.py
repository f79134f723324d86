"""`--init`: trains on top of existing vectors, and keeps the result in their space.

1. Each new word starts from the mean of the old vectors around it, through the linear map that best recovers
   the known words from their own such means (Khodak et al., 2018). N-grams add what they know of it.
2. For the first fifth of the run no word moves, and the context vectors are fitted to the words.
3. The rest of the run trains the words: with `--freeze`, only the new ones.
4. The result is rotated back onto the old vectors, so that the words which the corpus lacks still fit in, and
   each old word goes part of the way there: further, the more common it is here than it was.
5. The n-grams, if there are any, are fitted to the result.
"""

import dataclasses
import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.core.arrays import Flags, Floats, padded_width, unit_rows
from wordvec_cli.core.messages import Advance, WordvecError, log
from wordvec_cli.core.options.training import GloveOptions, InitOptions, SgnsOptions
from wordvec_cli.core.vectors import Subwords, WordVectors
from wordvec_cli.core.vocabulary import Vocabulary, estimated_counts, smooth_inverse_frequency
from wordvec_cli.formats.cooccurrences import open_cooccurrences
from wordvec_cli.kernels.text.contexts import CONTEXT_REACH, UNWANTED, ContextSums, add_contexts
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.streams import PathLike
from wordvec_cli.text.token_ids import TokenIds, with_margins
from wordvec_cli.train.epochs import Checkpointer, train
from wordvec_cli.train.export import warn_of_untrained
from wordvec_cli.train.protocol import Totals, Trainer
from wordvec_cli.train.word2vec.word_rows import composed, fit_ngrams

_FITTING_SHARE = 0.2
# Old vectors come at any scale, and are trained at the length that the learning rates suit.
_USUAL_LENGTH = 3.0
_RIDGE = 5.0
_PRIOR_WEIGHT = 50  # keeps the mean of a handful of words from passing for the mean of all
_TIE_BREAK = 1e-4
_CONTEXT_WEIGHT = 0.5
_SPELLING_USES = 5  # a word's spelling tells as much as this many uses of it
_MOST_SPELT_WORDS = 100_000  # old words that the n-grams are fitted to, besides the corpus's

# Takes a vector for each word, and returns for each word the sum of those around it.
ContextSummer = Callable[[Floats], Floats]


class Start(NamedTuple):
    """The vectors to start from. An old word that occurs fewer than `min_count` times is only a context."""

    old: WordVectors
    moving: InitOptions
    min_count: int = 1


def describe_start(start: Start | None) -> dict[str, Any]:
    """Return what a checkpoint must know of `--init`, so that only the same run resumes it."""
    if start is None:
        return {"init": None}
    digest = hashlib.sha256("\n".join(start.old.words).encode(errors="surrogatepass"))
    digest.update(np.ascontiguousarray(start.old.matrix).data)
    return {"init": digest.hexdigest()[:16], "freeze": start.moving.freeze}


class ContinuingTrainer(Trainer):
    """Wraps a trainer whose rows have a bias column after the old dimensions, as centred vectors need."""

    def __init__(self, inner: Trainer, start: Start, options: SgnsOptions | GloveOptions) -> None:
        super().__init__(inner.data, inner.parameters)
        self._old = old = start.old
        self._inner, self._moving, self._options = inner, start.moving, options
        self._fitting_rounds = max(1, round(options.epochs * inner.rounds * _FITTING_SHARE))
        rows = np.array([old.index.get(word, -1) for word in self.vocabulary.words])
        self._is_known = known = rows >= 0
        self._is_held = known & (start.moving.freeze | (self.vocabulary.counts < start.min_count))
        self._old_rows = rows[known]
        self._known = old.stored[self._old_rows]
        self._new_words = [self.vocabulary.words[row] for row in np.flatnonzero(~known)]
        length = np.median(np.linalg.norm(self._known, axis=1)) if len(self._known) else 0
        if not length:
            raise WordvecError(
                f"{old.name}: has no vector for the corpus's words; match its tokeniser, or leave out --init"
            )
        self._scale = np.float32(_USUAL_LENGTH / length)
        log.info(f"{old.name}: has {known.sum():,} of the corpus's words, and {(~known).sum():,} are new")

    def run(self, sum_contexts: ContextSummer, checkpoints: Checkpointer) -> WordVectors:
        """Train, and return the vectors of the old words, in their order, and then of the new ones."""
        old, known, subwords = self._old, self._is_known, self._starting_ngrams()
        first = self._first_vectors(sum_contexts, subwords)
        is_placed = first.any(axis=1)
        with self._inner.editing() as (inputs, _):
            inputs[np.flatnonzero(is_placed), : old.dim] = self._scale * first[is_placed]
            inputs[:, old.dim] = 1
            inputs[len(first) :] = inputs[self.data.copied]
        untrained = ~(train(self, self._options, checkpoints).moved | is_placed | known)
        warn_of_untrained(self.vocabulary.words, untrained, "random")
        trained = self._in_old_space(untrained)
        # On little text the start is the better guess, and on much text the two together beat either.
        trained[is_placed & ~known] = (trained + first)[is_placed & ~known] / 2
        matrix = np.concatenate([old.matrix, trained[~known]])
        if not self._moving.freeze:
            matrix[self._old_rows] += self._moved_parts()[:, None] * (trained[known] - self._known)
        if (counts := old.counts) is not None:
            counts = np.append(counts, self.vocabulary.counts[~known])
            counts[self._old_rows] += self.vocabulary.counts[known]
        if subwords is not None:
            self._update_ngrams(subwords, matrix)
        start = dataclasses.asdict(self._moving) | {"words": len(old), "made": dict(old.meta)}
        meta = {"options": self._options.recorded(), "init": start}
        return WordVectors(old.words + self._new_words, matrix, subwords, meta=meta, counts=counts)

    def train_round(self, epoch: int, number: int, advance: Advance) -> Totals:
        self._inner.hold(self._is_held | (epoch * self.rounds + number < self._fitting_rounds))
        return self._inner.train_round(epoch, number, advance)

    def _starting_ngrams(self) -> Subwords | None:
        """Return a copy of the old n-grams or, for `--subwords`, new ones fitted to the old words."""
        old, options = self._old, self._options
        if old.subwords is not None:
            return Subwords(old.subwords.shortest, old.subwords.longest, np.array(old.subwords.stored[:]))
        if not isinstance(options, SgnsOptions) or options.subwords is None:
            return None
        subwords = Subwords(*options.ngram_lengths, np.zeros((options.buckets, old.dim), np.float32))
        fit_ngrams(subwords, old.words[:_MOST_SPELT_WORDS], old.stored[:_MOST_SPELT_WORDS])
        return subwords

    def _first_vectors(self, sum_contexts: ContextSummer, subwords: Subwords | None) -> Floats:
        """Return the old vector of each known word, and a guess for each new one: zeros if there is none."""
        known, counts = self._is_known, self.vocabulary.counts
        first = np.zeros((len(known), self._old.dim), np.float32)
        first[known] = self._known
        with threadpool_limits(1):  # BLAS rounds differently at each thread count
            first[~known] = _from_contexts(unit_rows(sum_contexts(first)), known, first, np.log1p(counts))
        if subwords is not None:
            spelt = composed(subwords, self._new_words)
            share = (_SPELLING_USES / (_SPELLING_USES + counts[~known]))[:, None]
            first[~known] += share * spelt
        return first

    def _in_old_space(self, untrained: Flags) -> Floats:
        dim, weights = self._old.dim, self.weights()
        rows: Floats = weights["inputs"][:, :dim] / self._scale
        if not self._moving.freeze:
            summed = rows + weights["outputs"][:, :dim] * (_CONTEXT_WEIGHT / self._scale)
            with threadpool_limits(1):
                rows[~untrained] = _superimpose(summed, self._is_known, self._known)[~untrained]
        return rows

    def _moved_parts(self) -> Floats:
        """Return how far each known word moves, from 0 to 1: further if it is commoner now than before."""
        drift, known = self._moving.drift, self._is_known
        before = np.maximum(estimated_counts(self._old), 1)
        now = np.maximum(self.vocabulary.counts, 1)
        new_weight = drift * now[known] / now.sum()
        old_weight = (1 - drift) * before[self._old_rows] / before.sum()
        parts: Floats = (~self._is_held[known] * new_weight / (new_weight + old_weight)).astype(np.float32)
        return parts

    def _update_ngrams(self, subwords: Subwords, matrix: Floats) -> None:
        """Refit the n-grams to reproduce the old words' changes and the new words' vectors."""
        old = self._old
        rows = np.union1d(self._old_rows, np.arange(min(len(old), _MOST_SPELT_WORDS)))
        changes = [matrix[rows] - old.stored[rows], matrix[len(old) :] - composed(subwords, self._new_words)]
        fit_ngrams(subwords, [old.words[row] for row in rows] + self._new_words, np.concatenate(changes))


def _from_contexts(contexts: Floats, known: Flags, goals: Floats, weights: Floats) -> Floats:
    """Guess new words' vectors from their contexts, by a ridge regression fitted on the known words.

    The ridge shrinks the map towards the identity, so with few known words a word is its context's mean.
    """
    has_context = np.asarray(contexts.any(axis=1))
    taught = known & has_context
    weights = weights[taught].astype(np.float32)
    shares = weights / (weights.sum() + _PRIOR_WEIGHT)
    centre, goal_centre = shares @ contexts[taught], shares @ goals[taught]
    contexts, targets = unit_rows(contexts - centre), goals[taught] - goal_centre
    length = np.median(np.linalg.norm(goals[known] - goal_centre, axis=1))
    weighted, ridge = contexts[taught].T * weights, _RIDGE * np.eye(len(centre))
    mapping = np.linalg.solve(weighted @ contexts[taught] + ridge, weighted @ targets + ridge * length / 2)
    mapped = unit_rows(contexts[~known] @ mapping.astype(np.float32))
    guesses: Floats = (length * mapped + goal_centre) * has_context[~known, None]
    return guesses


def _superimpose(rows: Floats, known: Flags, goals: Floats) -> Floats:
    """Shift, rotate and scale the rows so that the known ones lie nearest their goals (Procrustes)."""
    rows = rows - rows[known].mean(axis=0)
    ours, theirs = rows[known], goals - goals.mean(axis=0)
    if not (ours.any() and theirs.any()):  # a lone word fixes no rotation and no scale
        return np.asarray(rows + goals.mean(axis=0))
    cross = (ours.T @ theirs).astype(np.float64)
    # Directions in which no known word lies stay as they are.
    left, _, right = np.linalg.svd(cross + np.eye(len(cross)) * _TIE_BREAK * np.abs(cross.diagonal()).mean())
    rotation = (left @ right) * (np.linalg.norm(theirs) / np.linalg.norm(ours))
    placed: Floats = rows @ rotation.astype(np.float32) + goals.mean(axis=0)
    return placed


def corpus_contexts(corpus: TokenIds, team: ThreadTeam, vectors: Floats) -> Floats:
    """For each word, sum the `vectors` of its neighbours. Common and distant ones weigh less."""
    words, dim = vectors.shape
    rows = np.zeros((words, padded_width(dim)), np.float32)
    np.multiply(vectors, smooth_inverse_frequency(corpus.occurrences)[:, None], out=rows[:, :dim])
    sums, everyone = np.zeros_like(rows), np.arange(words, dtype=np.int32)

    # Threads share out the words and not the text, so each sum is added up in one order.
    def add_share(share: int) -> None:
        slots = np.where(everyone % team.size == share, everyone, np.int32(UNWANTED))
        into = ContextSums(slots, sums, np.empty_like(rows[:1]))
        for ids in with_margins(corpus.store, CONTEXT_REACH, team.stopping):
            add_contexts(ids, rows, into)

    team.each(add_share)
    return sums[:, :dim]


def cell_contexts(path: PathLike, vocabulary: Vocabulary, vectors: Floats) -> Floats:
    """For each word, sum the `vectors` of the words that a file of co-occurrences pairs it with."""
    from scipy import sparse  # slow to import, and seldom needed

    rows, sums = vectors * smooth_inverse_frequency(vocabulary.counts)[:, None], np.zeros_like(vectors)
    with open_cooccurrences(path, vocabulary) as reader:
        for block in reader.blocks():
            words, places = np.unique(block["word1"] - 1, return_inverse=True)
            cells = block["value"].astype(np.float32), (places, block["word2"] - 1)
            sums[words] += sparse.csr_array(cells, shape=(len(words), len(rows))) @ rows
    return sums
