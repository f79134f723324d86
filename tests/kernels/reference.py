"""Slow, plain NumPy versions of the training kernels, in float64."""

import numpy as np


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
    return [
        (line[other][0], word)
        for line in lines
        for centre, (word, reach) in enumerate(line)
        for other in range(max(0, centre - reach), min(len(line), centre + reach + 1))
        if other != centre
    ]


def logistic_loss(inputs, outputs, terms):
    """`terms` are (input row, output row, label, weight)."""
    return sum(-w * np.log(sigmoid((2 * label - 1) * inputs[i] @ outputs[o])) for i, o, label, w in terms)


def logistic_step(inputs, outputs, terms, rate):
    """One step down `logistic_loss`, with every gradient taken before any row moves."""
    old_inputs, old_outputs = inputs.copy(), outputs.copy()
    for i, o, label, weight in terms:
        gain = rate * weight * (label - sigmoid(old_inputs[i] @ old_outputs[o]))
        inputs[i] += gain * old_outputs[o]
        outputs[o] += gain * old_inputs[i]


def negative_terms(pairs, noise, noise_weight=1.0):
    """The terms of pairs that share their noise words. Noise that equals the target is dropped."""
    return [(i, target, 1, 1.0) for i, target in pairs] + [
        (i, word, 0, noise_weight) for i, target in pairs for word in noise if word != target
    ]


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
        terms = negative_terms(pairs[first : first + 8], noise, noise_weight)
        loss += logistic_loss(inputs, outputs, terms)
        _negative_step(inputs, outputs, pairs[first : first + 8], noise, noise_weight, rate)
    return loss


def path_terms(source, target, links):
    words, terms = len(links) // 2 + 1, []
    while target < len(links):
        target, label = divmod(links[target], 2)
        terms.append((source, target - words, label, 1.0))
    return terms


def softmax_loss(inputs, outputs, pairs):
    return sum(np.log(np.exp(outputs @ inputs[i]).sum()) - outputs[target] @ inputs[i] for i, target in pairs)


def glove_loss(word, context, count, x_max, alpha):
    """`word` and `context` are a vector followed by its bias."""
    error = word[:-1] @ context[:-1] + word[-1] + context[-1] - np.log(count)
    return min(1, (count / x_max) ** alpha) * error**2 / 2


def glove_gradients(word, context, count, x_max, alpha):
    error = word[:-1] @ context[:-1] + word[-1] + context[-1] - np.log(count)
    pull = min(1, (count / x_max) ** alpha) * error
    return pull * np.append(context[:-1], 1), pull * np.append(word[:-1], 1)


def adagrad(values, sums, gradient, rates):
    step = rates * gradient
    sums += step**2
    values -= step / np.sqrt(sums)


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
