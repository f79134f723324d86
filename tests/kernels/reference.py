"""The kernels' random draws and order of work, around the methods' plain references."""

import itertools

import numpy as np

from wordvec_cli.kernels.train.negative_step import MAX_STEP_SIZE
from wordvec_cli.train.word2vec import reference as plain


def sigmoid(score):
    return 1 / (1 + np.exp(-score))


def splitmix(key, counter):
    bits = (key + (counter + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def draw_alias(table, bits):
    threshold, own, alias = table[(bits >> 32) * len(table) >> 32]
    return own if bits % 2**30 < threshold else alias


def window_pairs(ids, keep, shortest, longest, key):
    """(neighbour, centre) pairs of a whole corpus of ids, in which -1 ends a line."""
    lines = [[]]
    for position, word in enumerate(ids):
        bits = splitmix(key, position)
        if word < 0:
            lines.append([])
        elif bits % 2**30 < keep[word]:
            lines[-1].append((word, shortest + ((bits >> 32) * (longest - shortest + 1) >> 32)))
    return [pair for line in lines if line for pair in plain.window_pairs(*zip(*line, strict=True))]


def clipped_rate(inputs, outputs, terms, rate, max_size):
    """The rate of a step of up to 48 terms, lowered if its gradients and its scores are both large."""
    scores = [(inputs[i] @ outputs[o], label, weight) for i, o, label, weight in terms]
    gradients = sum(rate * weight * abs(label - plain.sigmoid(score)) for score, label, weight in scores)
    size = gradients * (1 + np.sqrt(sum(weight * score**2 for score, _, weight in scores) / 48))
    return float(rate * min(1, max_size / size))


def draw_noise(table, key, counter):
    return draw_alias(table, (key + counter * 0x9E3779B91A827999) % 2**64)


def _negative_step(inputs, outputs, pairs, noise, weights, rate, row_rates):
    """As `logistic_step`, except that each pair moves its rows in turn. Each noise draw has its own copy."""
    sources, targets = np.array(pairs).T
    x, before = inputs[sources], outputs[noise]
    positives = rate * weights[0] * (1 - sigmoid((x * outputs[targets]).sum(axis=1)))
    negatives = -rate * weights[1] * sigmoid(before @ x.T) * (np.array(noise)[:, None] != targets)
    copies = before.copy()
    for (source, target), positive, negative in zip(pairs, positives, negatives.T, strict=True):
        change = positive * outputs[target] + negative @ copies
        outputs[target] += positive * inputs[source]
        copies += np.outer(negative, inputs[source])
        inputs[source] += change * (1 if row_rates is None else row_rates[source])
    np.add.at(outputs, noise, copies - before)


def train_negative(inputs, outputs, pairs, table, negative, noise_weight, rate, key, row_rates=None):
    """Steps of eight pairs that lie evenly apart, and five noise words. Returns the summed loss."""
    loss, stride, steps, draws = 0.0, -(-len(pairs) // 8), -(-negative // 5), itertools.count()
    for first, step in itertools.product(range(stride), range(steps)):
        noise = [draw_noise(table, key, next(draws)) for _ in range(5)][: negative - 5 * step]
        terms = plain.negative_terms(pairs[first::stride], noise, noise_weight)
        terms = [(i, o, label, weight) for i, o, label, weight in terms if not (label and step)]
        loss += plain.logistic_loss(inputs, outputs, terms)
        safe = clipped_rate(inputs, outputs, terms, rate, MAX_STEP_SIZE)
        _negative_step(
            inputs, outputs, pairs[first::stride], noise, (step == 0, noise_weight), safe, row_rates
        )
    return loss


def softmax_loss(inputs, outputs, pairs):
    return sum(np.log(np.exp(outputs @ inputs[i]).sum()) - outputs[target] @ inputs[i] for i, target in pairs)


def finite_differences(loss, values, step=1e-5):
    """The gradient of `loss()` in `values`, which it reads."""
    gradient = np.zeros_like(values)
    for index in np.ndindex(values.shape):
        value = values[index]
        values[index] = value + step
        higher = loss()
        values[index] = value - step
        gradient[index] = (higher - loss()) / (2 * step)
        values[index] = value
    return gradient
