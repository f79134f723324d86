"""From trained weights to word vectors."""

import numpy as np

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.options.training import GloveOptions, SgnsOptions
from wordvec_cli.core.subwords import Subwords
from wordvec_cli.train.protocol import Weights
from wordvec_cli.train.word2vec.subwords import WordRows, plan_word_rows


def finish(word_vectors: Floats, weights: Weights, options: SgnsOptions | GloveOptions) -> Floats:
    """Add the contexts and centre, in place and as the options say."""
    if options.adds_contexts:
        word_vectors += weights["outputs"][:, : options.dim]
    if options.center:
        word_vectors -= _mean_row(word_vectors)
    return word_vectors


def _mean_row(matrix: Floats) -> Floats:
    """Zero for a lone word, which centring would wipe out."""
    mean: Floats = matrix.mean(axis=0, dtype=np.float64).astype(np.float32) * (len(matrix) > 1)
    return mean


def subword_vectors(
    words: list[str], weights: Weights, options: SgnsOptions, keep_ngrams: bool
) -> tuple[Floats, Subwords | None]:
    """Each word as the mean of its own row and its n-grams', and the n-grams' table if it is wanted."""
    word_rows, inputs = plan_word_rows(words, options), weights["inputs"]
    matrix = _compose(word_rows, inputs)
    if not keep_ngrams:
        return finish(matrix, weights, options), None
    table = np.zeros((options.buckets, options.dim), np.float32)  # a bucket that no word uses stays zero
    table[word_rows.buckets] = inputs[len(words) :] - (_mean_row(matrix) if options.center else 0)
    return finish(matrix, weights, options), Subwords(*options.ngram_lengths, table)


def _compose(word_rows: WordRows, inputs: Floats) -> Floats:
    from wordvec_cli.kernels.train.ngrams import average_rows

    matrix = np.zeros((len(word_rows.starts) - 1, inputs.shape[1]), np.float32)
    average_rows(word_rows.starts, word_rows.rows, inputs, matrix)
    return matrix
