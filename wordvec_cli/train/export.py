"""Turns trained weights into word vectors: adds the context vectors, centres, and builds the n-gram table.

A word that never had a context is left out of both steps. Centring would turn all such words into the same
vector, minus the mean, and so into each other's nearest neighbours.
"""

import numpy as np

from wordvec_cli.core.arrays import Flags, Floats, row_ranges
from wordvec_cli.core.messages import log, quoted_list
from wordvec_cli.core.options.training import GloveOptions, SgnsOptions
from wordvec_cli.core.vectors import Contexts, Subwords, WordVectors
from wordvec_cli.kernels.text.bags import Bags, add_bags
from wordvec_cli.train.epochs import Trained
from wordvec_cli.train.word2vec.plan import keep_chances
from wordvec_cli.train.word2vec.word_rows import WordRows

# `predict --popularity 0` divides by a count to this power. The whole count would favour the rarest words.
_POPULARITY_EXPONENT = 0.75


def word2vec_vectors(trained: Trained, options: SgnsOptions, keep_ngrams: bool) -> WordVectors:
    """Build vectors from trained weights. With subwords, each is the mean of its word and n-gram rows."""
    words, counts = trained.vocabulary.words, trained.vocabulary.counts
    matrix = inputs = trained.weights["inputs"]
    learnt, ngram_learnt = np.split(trained.moved, [len(words)])
    subwords, context_weight, learnt_share = None, options.context_weight(trained.units), learnt.astype(float)
    warn_of_untrained(words, ~learnt, "random" if options.subwords is None else "made of n-grams alone")
    if options.subwords is not None:
        rows = WordRows(words, *options.ngram_lengths, options.buckets)
        sizes, matrix = np.diff(rows.starts), np.zeros((len(words), options.dim), np.float32)
        inputs[len(words) :][~ngram_learnt] = 0
        add_bags(Bags(rows.starts, rows.rows, np.repeat(1 / sizes, sizes).astype(np.float32)), inputs, matrix)
        learnt_share = np.add.reduceat(trained.moved[rows.rows], rows.starts[:-1]) / sizes
        if keep_ngrams:
            ngrams, table = inputs[len(words) :], np.zeros((options.buckets, options.dim), np.float32)
            ngrams -= _mean_row(matrix, learnt) * options.center
            ngrams[~ngram_learnt] = 0  # as are the buckets that no word uses
            table[rows.buckets] = ngrams
            subwords = Subwords(*options.ngram_lengths, table)
    contexts = _contexts(matrix, trained, options) if options.keep_contexts else None
    _finish(matrix, trained, context_weight, options.center, learnt_share.astype(np.float32))
    used = options.recorded() | {"export": {0.0: "word", 1.0: "sum"}.get(context_weight)}
    meta = {"options": used, "context_weight": round(context_weight, 4)}
    return WordVectors(words, matrix, subwords, meta=meta, counts=counts, contexts=contexts)


def glove_vectors(trained: Trained, options: GloveOptions) -> WordVectors:
    words, matrix = trained.vocabulary.words, trained.weights["inputs"][:, : options.dim]
    warn_of_untrained(words, ~trained.moved, "random")
    _finish(matrix, trained, options.adds_contexts, options.center, trained.moved.astype(np.float32))
    return WordVectors(words, matrix, counts=trained.vocabulary.counts)


def warn_of_untrained(words: list[str], untrained: Flags, state: str) -> None:
    if names := [words[row] for row in np.flatnonzero(untrained)]:
        log.warning(
            f"{len(names):,} of {len(words):,} words never had a context, so their vectors are {state}: "
            f"{quoted_list(names)}; a word learns only from the others on its line"
        )


def _contexts(inputs: Floats, trained: Trained, options: SgnsOptions) -> Contexts:
    """Copy the raw model. The biases undo what the noise and the subsampling took from each word's score."""
    counts = trained.vocabulary.counts
    log_counts = np.log(np.maximum(counts, 1))
    noise = options.noise_exponent * log_counts * (options.loss == "negative")
    biases = [noise - _POPULARITY_EXPONENT * log_counts, noise - np.log(keep_chances(counts, options.sample))]
    outputs = trained.weights["outputs"]
    return Contexts(inputs.copy(), outputs.copy(), np.column_stack(biases).astype(np.float32))


def _finish(
    matrix: Floats, trained: Trained, context_weight: float, center: bool, learnt_share: Floats
) -> None:
    """Add the context vectors and centre, in place. A word is centred as far as its rows were trained."""
    learnt, parts = trained.moved[: len(matrix)], row_ranges(*matrix.shape)
    for rows in parts if context_weight else ():
        weights = np.float32(context_weight) * learnt[rows, None]
        matrix[rows] += weights * trained.weights["outputs"][rows, : matrix.shape[1]]
    if center:
        mean = _mean_row(matrix, learnt)
        for rows in parts:
            matrix[rows] -= learnt_share[rows, None] * mean


def _mean_row(matrix: Floats, chosen: Flags) -> Floats:
    """The mean of the chosen rows, or zero for a lone word, which centring would wipe out."""
    if np.count_nonzero(chosen) < 2:
        return np.zeros(matrix.shape[1], np.float32)
    mean: Floats = matrix.mean(axis=0, dtype=np.float64, where=chosen[:, None]).astype(np.float32)
    return mean
