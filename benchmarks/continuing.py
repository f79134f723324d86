"""How well `--init` builds on vectors: `python -m benchmarks.continuing CORPUS PUBLISHED PROSE`.

CORPUS is tokenised English, PUBLISHED has vectors from other text, and PROSE is raw text of another kind.
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import print_table
from wordvec_cli import api
from wordvec_cli.core.arrays import unit_rows

_HELD_OUT, _FEWEST, _MOST, _NEAREST = 300, 5, 200, 10
_COMMON_WORDS, _WINDOW = 300, 5


def analogies(*vectors: api.Vectors) -> list[str]:
    """Among the words that all of them have, so that each gets the same questions."""
    shared = [word for word in vectors[0].words if all(word in other.index for other in vectors[1:])]
    scores = (api.evaluate(api.Vectors(shared, one[shared])).analogies["google"] for one in vectors)
    return [f"{score.accuracy:.1%}" for score in scores]


def relearnt(corpus: Path, published: api.Vectors, sizes: list[int]) -> Iterator[list[str]]:
    """Hide some published words, and learn them back from random lines of the corpus."""
    lines = corpus.read_text().splitlines()
    random.Random(0).shuffle(lines)
    ends, units = np.cumsum([line.count(" ") + 1 for line in lines]), unit_rows(published.matrix)
    for size in sizes:
        text = [line.split() for line in lines[: ends.searchsorted(size) + 1]]
        counts = Counter(word for line in text for word in line)
        rare = [
            w
            for w, n in counts.items()
            if _FEWEST <= n <= _MOST and published.index.get(w, 0) > _COMMON_WORDS
        ]
        hidden = random.Random(0).sample(rare, min(_HELD_OUT, len(rare)))
        rest = sorted(set(published.words) - set(hidden), key=published.index.get)
        old = api.Vectors(rest, published[rest])
        cells = [f"{size:,}", str(len(hidden))]
        for guesses in (
            means := context_means(text, hidden, old),
            means - means.mean(axis=0),
            api.train_sgns(text, init=old, freeze=True)[hidden],
            api.train_sgns(text, init=old, freeze=True, subwords="3-6", buckets=500_000)[hidden],
        ):
            scores = guesses @ units.T
            true = scores[np.arange(len(hidden)), [published.index[word] for word in hidden]]
            ranks = (scores >= true[:, None]).sum(axis=1)
            cells.append(f"{np.median(ranks):,.0f}; {np.mean(ranks <= _NEAREST):.0%}")
        yield cells


def context_means(text: list[list[str]], words: list[str], old: api.Vectors) -> np.ndarray:
    """The baseline: the mean of the known vectors near each word, at length 1."""
    sums = {word: np.zeros(old.dim, np.float32) for word in words}
    for line in text:
        for place, word in enumerate(line):
            if word in sums:
                window = line[max(place - _WINDOW, 0) : place + _WINDOW + 1]
                sums[word] += old[[near for near in window if near in old]].sum(axis=0)
    return unit_rows(np.array(list(sums.values())))


def halves(corpus: Path, folder: Path) -> Iterator[tuple[str, str]]:
    text = corpus.read_bytes()
    middle, first, second = text.index(b"\n", len(text) // 2) + 1, folder / "first", folder / "second"
    first.write_bytes(text[:middle])
    second.write_bytes(text[middle:])
    api.train_sgns(first).save(folder / "first.bin")
    runs = {
        "The whole": api.train_sgns(corpus),
        "The first half": api.load_vectors(folder / "first.bin"),
        "The second half": api.train_sgns(second),
        "The first, continued on the second": api.train_sgns(second, init=folder / "first.bin"),
    }
    yield from zip(runs, analogies(*runs.values()), strict=True)


def adapted(prose: Path, published: api.Vectors, word: str) -> Iterator[tuple[str, str]]:
    continued = api.train_sgns(prose, init=published, text=api.TextOptions(tokenizer="words", lowercase=True))
    runs = {"Published": published, "Continued on the prose": continued}
    for (name, vectors), score in zip(runs.items(), analogies(*runs.values()), strict=True):
        yield name, f"{score}; {word}: {', '.join(near for near, _ in vectors.most_similar(word, topn=5))}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "corpus", "published", "prose":
        parser.add_argument(name, type=Path)
    parser.add_argument("--word", default="union", help="whose neighbours to show")
    parser.add_argument("--sizes", type=int, nargs="+", default=[6_000, 60_000, 600_000, 6_000_000])
    parser.add_argument("--only", choices=["relearnt", "halves", "adapted"])
    asked = parser.parse_args()
    published = api.load_vectors(asked.published)
    with tempfile.TemporaryDirectory() as folder:
        header = "Tokens", "Words", "Mean of contexts", "Centred", "`--freeze`", "With `--subwords`"
        trials = {
            "relearnt": (header, relearnt(asked.corpus, published, asked.sizes)),
            "halves": (("Vectors", "Analogies"), halves(asked.corpus, Path(folder))),
            "adapted": (("Vectors", "Analogies"), adapted(asked.prose, published, asked.word)),
        }
        for name in [asked.only] if asked.only else trials:
            print_table(*trials[name])


if __name__ == "__main__":
    main()
