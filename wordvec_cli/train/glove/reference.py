"""GloVe in plain NumPy: slow, and what the kernel is tested against. A row is a vector and then its bias."""

import numpy as np

from wordvec_cli.core.arrays import Doubles


def _error(word: Doubles, context: Doubles, count: float) -> float:
    return float(word[:-1] @ context[:-1] + word[-1] + context[-1] - np.log(count))


def loss(word: Doubles, context: Doubles, count: float, x_max: float, alpha: float) -> float:
    return float(min(1, (count / x_max) ** alpha) * _error(word, context, count) ** 2 / 2)


def gradients(word: Doubles, context: Doubles, count: float, x_max: float, alpha: float) -> list[Doubles]:
    pull = min(1, (count / x_max) ** alpha) * _error(word, context, count)
    return [pull * np.append(other[:-1], 1) for other in (context, word)]


def adagrad(values: Doubles, sums: Doubles, gradient: Doubles, rates: Doubles) -> None:
    sums += (rates * gradient) ** 2
    values -= rates * gradient / np.sqrt(sums)
