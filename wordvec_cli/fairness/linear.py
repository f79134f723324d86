"""The debiasing methods that apply one affine map to all neutral words. Each changes unit rows in place."""

from collections.abc import Sequence

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, Int64s
from wordvec_cli.core.messages import log
from wordvec_cli.core.options.fairness import DebiasOptions
from wordvec_cli.fairness.axis import Axis
from wordvec_cli.fairness.measures import extremes, linear_classifier
from wordvec_cli.fairness.rows import NEGLIGIBLE, cosines, matrix_function, moments, renormalized, rewrite

_INLP_WORDS = 7_500  # on each side, as in Ravfogel et al.
_INLP_CHANCE = 0.52
_RIDGE = 1e-3


def neutralize(units: Floats, rows: Int64s, basis: Doubles) -> None:
    rewrite(units, rows, lambda block: _without(block, basis))


def hard(units: Floats, axis: Axis, options: DebiasOptions) -> None:
    """Remove each word's projection on the bias subspace (Bolukbasi et al.)."""
    neutralize(units, axis.neutral, axis.basis)


def equalize(units: Floats, sides: Sequence[list[int]], basis: Doubles) -> bool:
    """Make matching words differ only within the bias subspace, so that neutral words are as near to each.

    With one word a side this is Bolukbasi et al.'s step, as Manzini et al. extend it to more than two. A side
    of several words moves as one. Returns False, and changes nothing, if a side has no lean of its own.
    """
    means = np.array([units[side].astype(np.float64).mean(axis=0) for side in sides])
    offsets = means - means.mean(axis=0)
    apart = offsets @ basis.T @ basis
    distances = np.linalg.norm(apart, axis=1)
    if distances.min() <= NEGLIGIBLE / 2:
        return False
    shared = [_without(units[side] - offset, basis) for side, offset in zip(sides, offsets, strict=True)]
    # A word that moves with its side may outgrow length 1. Then all shrink alike, to stay mirror images.
    longest = max(1, np.linalg.norm(np.vstack(shared), axis=1).max())
    for side, part, pole in zip(sides, shared, apart / distances[:, None], strict=True):
        rest = np.sqrt(np.maximum(longest**2 - np.vecdot(part, part), 0))
        units[side] = renormalized(part + rest[:, None] * pole)
    return True


def soft(units: Floats, axis: Axis, options: DebiasOptions) -> None:
    """Shrink the projections while keeping inner products as far as possible (Bolukbasi et al.)."""
    every_word = _second_moment(units, np.arange(axis.frequent[-1] + 1))
    metric = soft_metric(every_word, _second_moment(units, axis.frequent), axis.basis, options.penalty)
    transform = matrix_function(metric, lambda values: np.sqrt(np.maximum(values, 0)))
    rewrite(units, axis.neutral, lambda block: block @ transform)


def soft_metric(words: Doubles, neutral: Doubles, basis: Doubles, penalty: float) -> Doubles:
    """The symmetric X that minimises the mean of (u'Xv - u'v)^2 plus `penalty` times that of |BXn|^2.

    u and v are any words and n a neutral one, so only their second moments matter. With R the root of `words`
    and Y = RXR, a zero gradient is a well-conditioned linear system in Y.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    dim = len(words)
    words = words + _RIDGE / dim * np.eye(dim)
    whiten = matrix_function(words, lambda values: values**-0.5)
    spread, bias = whiten @ neutral @ whiten, basis @ whiten

    def gradient(flat: Doubles) -> Doubles:
        square = flat.reshape(dim, dim)
        biased = spread @ (square @ bias.T) @ bias
        slope: Doubles = square + penalty / 2 * (biased + biased.T)
        return slope.ravel()

    system = LinearOperator((dim * dim, dim * dim), gradient, dtype=np.float64)
    solution, _ = cg(system, words.ravel(), rtol=1e-10, maxiter=500)
    metric: Doubles = whiten @ solution.reshape(dim, dim) @ whiten
    return metric


def inlp(units: Floats, axis: Axis, options: DebiasOptions) -> None:
    """Remove one linear classifier's direction after another, until they are at chance (Ravfogel et al.)."""
    removed, random = axis.erased, np.random.default_rng(options.seed)
    known, dim = removed.shape
    most = min(known + options.rounds, dim // 2)
    for lean in cosines(units, axis.neutral, axis.leans).T:
        chosen, sides = extremes(lean[: len(axis.frequent)], min(_INLP_WORDS, len(axis.frequent) // 3))
        sample = units[axis.frequent[chosen]].astype(np.float64)
        while len(removed) < most:
            sample = _without(sample, removed)
            held_out = random.permutation(len(sample)) < len(sample) // 4
            classifier = linear_classifier().fit(sample[~held_out], sides[~held_out])
            weights = _without(classifier.coef_, removed)
            size = np.linalg.norm(weights)
            if size < NEGLIGIBLE or classifier.score(sample[held_out], sides[held_out]) <= _INLP_CHANCE:
                break
            removed = np.vstack([removed, weights / size])
    log.info(f"inlp removed {len(removed)} of {dim} dimensions, {len(removed) - known} by classifiers")
    neutralize(units, axis.neutral, removed)


def leace(units: Floats, axis: Axis, options: DebiasOptions) -> None:
    """Erase the leans by least squares (LEACE), so that no coordinate correlates with any of them.

    A lean is linear in the vector, so the least-squares eraser is the residual of a regression on the leans,
    and needs no inverse of the whole covariance. A last shift, the same for all, sets the leans to zero.
    """
    basis = axis.erased
    mean, covariance = moments(units, axis.frequent)
    ridge = NEGLIGIBLE**2 * np.eye(len(basis))
    slopes = np.linalg.solve(basis @ covariance @ basis.T + ridge, basis @ covariance)
    rewrite(units, axis.neutral, lambda block: _without(block - (block - mean) @ basis.T @ slopes, basis))


def _without(rows: Doubles, basis: Doubles) -> Doubles:
    return rows - rows @ basis.T @ basis


def _second_moment(units: Floats, rows: Int64s) -> Doubles:
    mean, covariance = moments(units, rows)
    return covariance + np.outer(mean, mean)
