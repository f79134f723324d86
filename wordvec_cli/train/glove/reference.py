"""GloVe in plain NumPy: slow, and what the kernel is tested against."""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Doubles


class Row(NamedTuple):
    values: Doubles  # the vector, and then its bias
    sums: Doubles  # AdaGrad's: one for the vector, and one for the bias


def _error(word: Doubles, context: Doubles, count: float) -> float:
    return float(word[:-1] @ context[:-1] + word[-1] + context[-1] - np.log(count))


def loss(word: Doubles, context: Doubles, count: float, x_max: float, alpha: float) -> float:
    return float(min(1, (count / x_max) ** alpha) * _error(word, context, count) ** 2 / 2)


def gradients(word: Doubles, context: Doubles, count: float, x_max: float, alpha: float) -> list[Doubles]:
    weighted_error = min(1, (count / x_max) ** alpha) * _error(word, context, count)
    return [weighted_error * np.append(other[:-1], 1) for other in (context, word)]


def inverse_root(sums: Doubles) -> Doubles:
    """Return the exact 1/sqrt. The kernel uses an estimate, which is up to 9% higher."""
    return 1 / np.sqrt(sums)


def adagrad(row: Row, gradient: Doubles, rate: float) -> None:
    """Apply one AdaGrad update to a row. As in Stanford's code, the bias has rate 1."""
    for at, (part, own_rate) in enumerate([(slice(-1), rate), (slice(-1, None), 1)]):
        row.sums[at] += np.mean((own_rate * gradient[part]) ** 2)
        row.values[part] -= own_rate * gradient[part] * inverse_root(row.sums)[at]


def step(
    word: Row, contexts: list[Row], counts: list[float], rate: float, x_max: float, alpha: float
) -> float:
    """Train a few cells of one word, all scored before anything moves. Return their loss."""
    cells = [(word.values, one.values, x, x_max, alpha) for one, x in zip(contexts, counts, strict=True)]
    before = sum(loss(*cell) for cell in cells)
    on_word, on_contexts = zip(*(gradients(*cell) for cell in cells), strict=True)
    adagrad(word, np.sum(on_word, axis=0), rate)
    for context, gradient in zip(contexts, on_contexts, strict=True):
        adagrad(context, gradient, rate)
    return before
