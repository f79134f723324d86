"""Small corpora whose right answer is known beforehand."""

import numpy as np

C = b"a b c a b a\n" * 50


def two_topics(lines=60, length=8, words=4):
    """Lines of a0, a1, ... and lines of b0, b1, ..., which never mix."""
    rng = np.random.default_rng(0)
    return "".join(
        " ".join(f"{'ab'[line % 2]}{word}" for word in rng.integers(words, size=length)) + "\n"
        for line in range(lines)
    ).encode()


def many_words(tokens=150_000, words=1_500):
    """Skewed, with lines of any length, and large enough for the schedule to use several classes."""
    rng = np.random.default_rng(0)
    weights = 1 / (np.arange(words) + 20)
    ids, ends = rng.choice(words, tokens, p=weights / weights.sum()), rng.random(tokens) < 0.03
    return "".join(
        f"w{word}" + " \n"[end] for word, end in zip(ids.tolist(), ends.tolist(), strict=True)
    ).encode()


def topic_gap(vectors):
    """The least cosine within a topic, minus the greatest between topics."""
    unit = vectors.matrix / np.linalg.norm(vectors.matrix, axis=1, keepdims=True)
    topics = np.array([word[0] for word in vectors.words])
    cosines, same = unit @ unit.T, topics[:, None] == topics
    return cosines[same].min() - cosines[~same].max()


def many_topics(lines=12_000, topics=50, words=40, strays=0.0):
    """Each line keeps to one topic, between common words. Word `t3_0` is the commonest of topic 3.

    GloVe learns nothing from pairs that never occur, so it needs a share of `strays` from other topics.
    """
    rng, weights = np.random.default_rng(0), 1 / np.arange(3, words + 3)
    ranks, common = rng.choice(words, (lines, 16), p=weights / weights.sum()), rng.random((lines, 16)) < 0.3
    own, other = rng.integers(topics, size=(lines, 1)), rng.integers(topics, size=(lines, 16))
    chosen = np.where(rng.random((lines, 16)) < strays, other, own)
    return "".join(
        " ".join(
            f"c{rank}" if is_common else f"t{topic}_{rank}"
            for topic, rank, is_common in zip(*line, strict=True)
        )
        + "\n"
        for line in zip(chosen.tolist(), ranks.tolist(), common.tolist(), strict=True)
    ).encode()


def topic_precision(vectors, count=10):
    """Of the nearest words to those of `many_topics`, the share that is on the same topic."""
    rows = [row for row, word in enumerate(vectors.words) if word.startswith("t")]
    unit = vectors.matrix[rows] / np.linalg.norm(vectors.matrix[rows], axis=1, keepdims=True)
    topics = np.array([vectors.words[row].partition("_")[0] for row in rows])
    nearest = np.argsort(-unit @ unit.T, axis=1)[:, 1 : count + 1]
    return (topics[nearest] == topics[:, None]).mean()
