"""From trained weights to word vectors."""

import numpy as np

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.subwords import Subwords
from wordvec_cli.kernels.train.ngrams import average_rows
from wordvec_cli.train.protocol import Weights
from wordvec_cli.train.weights import finish, mean_row
from wordvec_cli.train.word2vec.word_rows import plan_word_rows


def word_vectors(
    words: list[str],
    weights: Weights,
    options: SgnsOptions,
    keep_ngrams: bool,
    context_weight: float,
) -> tuple[Floats, Subwords | None]:
    """With subwords, a word is the mean of its own row and its n-grams', whose table is kept if wanted."""
    inputs = weights["inputs"]
    touches = context_weight, options.center
    if options.subwords is None:
        return finish(inputs, weights, *touches), None
    word_rows, matrix = plan_word_rows(words, options), np.zeros((len(words), options.dim), np.float32)
    average_rows(word_rows.starts, word_rows.rows, inputs, matrix)
    if not keep_ngrams:
        return finish(matrix, weights, *touches), None
    table = np.zeros((options.buckets, options.dim), np.float32)  # a bucket that no word uses stays zero
    table[word_rows.buckets] = inputs[len(words) :] - (mean_row(matrix) if options.center else 0)
    return finish(matrix, weights, *touches), Subwords(*options.ngram_lengths, table)
