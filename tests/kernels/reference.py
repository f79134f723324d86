"""The kernels' random draws and order of work, around the methods' plain references."""

import numpy as np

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


def _negative_step(inputs, outputs, pairs, noise, noise_weight, rate):
    """As `logistic_step`, except that a noise word that is a target too, or comes twice, has moved."""
    sources, targets = np.array(pairs).T
    x, t = inputs[sources], outputs[targets]
    pull = rate * (1 - sigmoid((x * t).sum(axis=1)))
    pushes = -rate * noise_weight * sigmoid(outputs[noise] @ x.T) * (np.array(noise)[:, None] != targets)
    change = pull[:, None] * t
    np.add.at(outputs, targets, pull[:, None] * x)
    for word, push in zip(noise, pushes, strict=True):
        change += np.outer(push, outputs[word])
        outputs[word] += push @ x
    np.add.at(inputs, sources, change)


def train_negative(inputs, outputs, pairs, table, negative, noise_weight, rate, key):
    """Steps of eight pairs. Returns the summed loss."""
    loss = 0.0
    for step, first in enumerate(range(0, len(pairs), 8)):
        noise = [draw_alias(table, splitmix(key, step * negative + k)) for k in range(negative)]
        terms = plain.negative_terms(pairs[first : first + 8], noise, noise_weight)
        loss += plain.logistic_loss(inputs, outputs, terms)
        _negative_step(inputs, outputs, pairs[first : first + 8], noise, noise_weight, rate)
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
