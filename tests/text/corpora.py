"""Small corpora, and plain references for counting them."""

import collections
from fractions import Fraction
from pathlib import Path

import numpy as np

from wordvec_cli.core.arrays import RECORD

C = b"a b c a b a\n" * 50


def zipf_text(tokens, words=300, seed=0):
    """Lines of very different lengths, blank ones among them, with words of up to 40 bytes."""
    rng = np.random.default_rng(seed)
    ranks = rng.zipf(1.3, tokens) % words
    gaps = rng.choice([" ", "\t ", "\n", "\n \n"], tokens, p=[0.9, 0.03, 0.05, 0.02])
    return "".join(f"{'wé' * (rank % 13)}{rank}{gap}" for rank, gap in zip(ranks, gaps, strict=True)).encode()


def split_lines(data):
    return [[token.decode() for token in line.split()] for line in data.removesuffix(b"\n").split(b"\n")]


def reference_vocabulary(data, min_count=1):
    counts = collections.Counter(data.split())
    ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return {word.decode(): count for word, count in ordered if count >= min_count}


def reference_cells(data, words, window, symmetric=True, by_distance=True):
    """Sorted (word1, word2, value), summed exactly."""
    ids = {word: number for number, word in enumerate(words, 1)}
    cells = collections.defaultdict(Fraction)
    for tokens in split_lines(data):
        line = [ids[token] for token in tokens if token in ids]
        for right in range(len(line)):
            for left in range(max(right - window, 0), right):
                weight = Fraction(1, right - left if by_distance else 1)
                cells[line[left], line[right]] += weight
                if symmetric:
                    cells[line[right], line[left]] += weight
    return [(*pair, float(value)) for pair, value in sorted(cells.items())]


def cells_in(data):
    return np.frombuffer(data, RECORD).tolist()


def saved(name, data):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return name
