"""GloVe in plain NumPy: slow, and what the kernel is tested against."""

from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Doubles


class Row(NamedTuple):
    values: Doubles  # the vector, and then its bias
    sums: Doubles  # AdaGrad's, for each value


def _error(word: Doubles, context: Doubles, count: float) -> float:
    return float(word[:-1] @ context[:-1] + word[-1] + context[-1] - np.log(count))


def loss(word: Doubles, context: Doubles, count: float, x_max: float, alpha: float) -> float:
    return float(min(1, (count / x_max) ** alpha) * _error(word, context, count) ** 2 / 2)


def gradients(word: Doubles, context: Doubles, count: float, x_max: float, alpha: float) -> list[Doubles]:
    weighted_error = min(1, (count / x_max) ** alpha) * _error(word, context, count)
    return [weighted_error * np.append(other[:-1], 1) for other in (context, word)]


def inverse_root(sums: Doubles) -> Doubles:
    """1/sqrt. The kernel uses an estimate, which is up to 9% higher."""
    return 1 / np.sqrt(sums)


def adagrad(values: Doubles, sums: Doubles, gradient: Doubles, rates: Doubles) -> None:
    sums += (rates * gradient) ** 2
    values -= rates * gradient * inverse_root(sums)


def step(
    word: Row, contexts: list[Row], counts: list[float], rates: Doubles, x_max: float, alpha: float
) -> float:
    """Train a few cells of one word, all scored before anything moves. Return their loss."""
    cells = [
        (word.values, one.values, count, x_max, alpha) for one, count in zip(contexts, counts, strict=True)
    ]
    before = sum(loss(*cell) for cell in cells)
    on_word, on_contexts = zip(*(gradients(*cell) for cell in cells), strict=True)
    adagrad(*word, np.sum(on_word, axis=0), rates)
    for context, gradient in zip(contexts, on_contexts, strict=True):
        adagrad(*context, gradient, rates)
    return before
