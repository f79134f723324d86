"""Turns trained weights into word vectors: adds the context vectors, centres, and builds the n-gram table."""

import numpy as np

from wordvec_cli.core.arrays import Floats, row_ranges
from wordvec_cli.core.options.training import GloveOptions, SgnsOptions
from wordvec_cli.core.subwords import Subwords
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.kernels.train.ngrams import average_rows
from wordvec_cli.train.epochs import Trained
from wordvec_cli.train.word2vec.word_rows import plan_word_rows


def word2vec_vectors(trained: Trained, options: SgnsOptions, keep_ngrams: bool) -> WordVectors:
    """With subwords, a word is the mean of its own row and its n-grams', whose table is kept if wanted."""
    words, counts = trained.vocabulary.words, trained.vocabulary.counts
    matrix = inputs = trained.weights["inputs"]
    subwords, context_weight = None, options.context_weight(trained.units)
    if options.subwords is not None:
        word_rows, matrix = plan_word_rows(words, options), np.zeros((len(words), options.dim), np.float32)
        average_rows(word_rows.starts, word_rows.rows, inputs, matrix)
        if keep_ngrams:
            table = np.zeros((options.buckets, options.dim), np.float32)  # unused buckets stay zero
            table[word_rows.buckets] = inputs[len(words) :] - (_mean_row(matrix) if options.center else 0)
            subwords = Subwords(*options.ngram_lengths, table)
    _finish(matrix, trained, context_weight, options.center)
    used = vars(options) | {"export": {0.0: "word", 1.0: "sum"}.get(context_weight)}
    meta = {"options": used, "context_weight": round(context_weight, 4)}
    return WordVectors(words, matrix, subwords, meta=meta, counts=counts)


def glove_vectors(trained: Trained, options: GloveOptions) -> WordVectors:
    matrix = trained.weights["inputs"][:, : options.dim]
    _finish(matrix, trained, options.export == "sum", options.center)
    return WordVectors(trained.vocabulary.words, matrix, counts=trained.vocabulary.counts)


def _finish(matrix: Floats, trained: Trained, context_weight: float, center: bool) -> None:
    """Add the context vectors and centre, in place."""
    for rows in row_ranges(*matrix.shape) if context_weight else ():
        matrix[rows] += np.float32(context_weight) * trained.weights["outputs"][rows, : matrix.shape[1]]
    if center:
        matrix -= _mean_row(matrix)


def _mean_row(matrix: Floats) -> Floats:
    """The mean of the rows, or zero for a lone word, which centring would wipe out."""
    mean: Floats = matrix.mean(axis=0, dtype=np.float64).astype(np.float32) * (len(matrix) > 1)
    return mean
