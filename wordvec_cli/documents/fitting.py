"""Fits and cross-validates a linear SVM on TF-IDF weights and on the document vectors that they give.

A document's vector is its TF-IDF weights times the word vectors. So what the SVM learns about the vectors
folds into a row of scores for each word, and the finished model needs no vectors.
"""

import itertools
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy import optimize, sparse, special, stats
from sklearn.svm import LinearSVC

from wordvec_cli.core.arrays import AnyArray, Doubles, Floats, Int64s
from wordvec_cli.core.limits import require_memory
from wordvec_cli.core.messages import log, tracked
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.documents.classifier import Terms, Validation
from wordvec_cli.kernels.text.bags import SLOT_BITS, Bags

_MOST_PAIRS = 100_000
_PAIR_WEIGHT = 0.6  # With few labels, most pairs are noise.
_VECTOR_LENGTH = 0.8  # The TF-IDF weights have length 1.
_FOLDS, _ENOUGH_HELD_OUT = 5, 10_000
_SCORE_LINE = "  {:<17}  accuracy {:.1%} ({:.1%} to {:.1%}), macro F1 {:.3f} ({:.3f} to {:.3f})"


def choose_terms(words: list[str], weigh: Callable[[Terms], Iterable[Bags]]) -> Terms:
    """Return the words and the commonest repeated pairs as terms. `weigh` reads the corpus once."""
    slots = np.arange(1 << SLOT_BITS, dtype=np.int32)
    counts, documents = np.zeros(len(words) + len(slots), np.int64), 0
    for bags in weigh(Terms(words, slots, np.ones(len(counts), np.float32))):
        np.add.at(counts, bags.rows, 1)
        documents += len(bags.starts) - 1
    repeated = slots[counts[len(words) :] > 1]
    kept = repeated[np.argsort(-counts[len(words) + repeated], kind="stable")[:_MOST_PAIRS]]
    counts = np.append(counts[: len(words)], counts[len(words) + kept])
    idf = 1 + np.log((1 + documents) / (1 + counts))
    idf[len(words) :] *= _PAIR_WEIGHT
    return Terms(words, kept, idf.astype(np.float32))


def fit(
    terms: Terms, vectors: WordVectors, blocks: Iterable[tuple[Bags, AnyArray]], targets: Int64s
) -> tuple[Floats, list[Validation]]:
    """Return a classifier's weights and the scores of its cross-validation.

    Each of `blocks` has documents and a mask of those with a label, whose numbers are `targets`.
    """
    require_memory(8 * len(terms.idf) * int(targets.max() + 1), "the model", "use fewer labels")
    parts, totals = [], np.zeros(len(terms.idf))
    for (starts, rows, weights), is_labelled in blocks:
        part = sparse.csr_matrix((weights, rows, starts), (len(starts) - 1, len(terms.idf)))
        parts.append(part[is_labelled])
        np.add.at(totals, rows, weights.astype(np.float64))
    tf_idf = sparse.vstack(parts, "csr", np.float64)
    matrix = _term_vectors(terms, vectors, totals)
    matrix *= _VECTOR_LENGTH / (np.sqrt(np.square(tf_idf @ matrix).sum(axis=1).mean()) or 1)

    methods = {"words and vectors": matrix, "words alone": matrix[:, :0]}
    folds = _folds(targets)
    truth = targets[np.concatenate(folds)]
    margins: dict[str, list[Doubles]] = {method: [] for method in methods}
    for method, fold in tracked("fitting", list(itertools.product(methods, folds)), "models"):
        rest = np.setdiff1d(np.arange(len(targets)), fold)
        fitted = _svm(tf_idf[rest], methods[method], targets[rest])
        margins[method].append(tf_idf[fold] @ fitted[:-1] + fitted[-1])
    held_out = {method: np.concatenate(margins[method]) for method in methods}
    scores = [_validation(method, truth, held_out[method].argmax(axis=1)) for method in methods]
    scores.append(_validation("commonest label", truth, np.full(len(truth), np.bincount(targets).argmax())))
    both, alone, commonest = scores
    best = alone if alone.accuracy > both.accuracy else both
    log.info(f"cross-validated on {len(truth):,} rows, with 95% intervals:")
    for score in scores:
        log.info(_SCORE_LINE.format(*score))
    if best.accuracy <= commonest.accuracy:
        log.warning("the model is no better than always guessing the commonest label; label more rows")
    if both.accuracy <= alone.accuracy:
        log.warning("words and vectors do not beat words alone" + ", which the model uses" * (best is alone))
    model = _svm(tf_idf, methods[best.method], targets) * _sharpness(held_out[best.method], truth)
    return np.ascontiguousarray(model, np.float32), scores


def _term_vectors(terms: Terms, vectors: WordVectors, totals: Doubles) -> Doubles:
    """Return a vector for each term, centred so that the documents' have a mean of 0. Pairs get zeros."""
    matrix = np.zeros((len(terms.idf), vectors.dim))
    rows = np.array([vectors.index.get(word, -1) for word in terms.words])
    known = np.flatnonzero(rows >= 0)
    if 2 * totals[known].sum() < totals[: len(rows)].sum():
        log.warning(f"{vectors.name}: most tokens have no vector; check --tokenizer and --lowercase")
    found = vectors.matrix[rows[known]]
    matrix[known] = found - totals[known] @ found / (totals[known].sum() or 1)
    return matrix


def _folds(targets: Int64s) -> list[Int64s]:
    """Deal each label's rows evenly into folds. A label's only row is never held out."""
    order = np.lexsort((np.random.default_rng(1).random(len(targets)), targets))
    order = order[np.bincount(targets)[targets[order]] > 1]
    folds = [order[fold::_FOLDS] for fold in range(min(_FOLDS, len(order)))]
    return folds[: 1 + _ENOUGH_HELD_OUT // len(folds[0])]


def _svm(tf_idf: Any, matrix: Doubles, targets: Int64s) -> Doubles:
    """Return a row of margins for each term, and then the bias."""
    features = sparse.hstack([tf_idf, sparse.csr_matrix(tf_idf @ matrix)], "csr")
    with warnings.catch_warnings(action="ignore"):  # about slow convergence, or many labels for few rows
        svm = LinearSVC(dual=True, tol=0.01, random_state=1).fit(features, targets)
    size = len(matrix)
    weights = np.vstack([svm.coef_.T[:size] + matrix @ svm.coef_.T[size:], svm.intercept_])
    return np.hstack([-weights, weights]) if weights.shape[1] == 1 else weights


def _sharpness(margins: Doubles, truth: Int64s) -> float:
    """Return the factor on the margins whose softmax fits the held-out rows best (temperature scaling)."""
    doubt = 1 / (len(truth) + 2)  # Without it, a few rows that are all right would mean certainty.

    def loss(log_factor: float) -> float:
        logs = special.log_softmax(margins * np.exp(log_factor), axis=1)
        return -float((1 - doubt) * logs[np.arange(len(truth)), truth].mean() + doubt * logs.mean())

    return float(np.exp(optimize.minimize_scalar(loss, bounds=(-4, 4), method="bounded").x))


def _validation(method: str, truth: Int64s, guesses: Int64s) -> Validation:
    def macro_f1(rows: AnyArray) -> float:
        true, guessed = truth[rows], guesses[rows]
        either = np.bincount(np.append(true, guessed))
        right = np.bincount(true[true == guessed], minlength=len(either))
        return float((2 * right[either > 0] / either[either > 0]).mean())

    rows, right, random = len(truth), int((truth == guesses).sum()), np.random.default_rng(1)
    low, high = stats.binomtest(right, rows).proportion_ci(method="wilson")
    f1, samples = macro_f1(np.arange(rows)), [macro_f1(random.integers(rows, size=rows)) for _ in range(500)]
    # Resampling lowers macro F1 when labels are rare, so the samples give only the spread.
    f1_interval = (f1 + np.percentile(samples, [2.5, 97.5]) - np.mean(samples)).clip(0, 1)
    return Validation(method, *np.round([right / rows, low, high, f1, *f1_interval], 4).tolist())
