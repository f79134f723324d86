"""How well `--init` builds on vectors: `python -m benchmarks.continuing CORPUS PUBLISHED PROSE`.

CORPUS is tokenised English, PUBLISHED has vectors from other text, and PROSE is raw text of another kind.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import print_table
from wordvec_cli import api

_HELD_OUT, _FEWEST, _MOST, _NEAREST = 500, 20, 200, 10


def analogies(*vectors: api.Vectors) -> list[str]:
    """Among the words that all of them have, so that each gets the same questions."""
    shared = [word for word in vectors[0].words if all(word in other.index for other in vectors[1:])]
    scores = (api.evaluate(api.Vectors(shared, one[shared])).analogies["google"] for one in vectors)
    return [f"{score.accuracy:.1%}" for score in scores]


def relearnt(corpus: Path, published: api.Vectors) -> Iterator[tuple[str, str]]:
    vocabulary = api.count_words(corpus)
    counted = zip(vocabulary.words, vocabulary.counts, strict=True)
    rare = [word for word, count in counted if _FEWEST <= count <= _MOST and word in published.index]
    hidden = np.random.default_rng(0).choice(rare, _HELD_OUT, replace=False).tolist()
    rest = sorted(set(published.words) - set(hidden), key=published.index.get)
    learnt = api.train_sgns(
        corpus, init=api.Vectors(rest, published[rest]), moving=api.InitOptions(freeze=True)
    )
    found = [word in dict(published.most_similar(learnt[word], topn=_NEAREST)) for word in hidden]
    yield f"`--freeze`: the true vector is among the {_NEAREST} nearest", f"{np.mean(found):.1%}"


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
    asked = parser.parse_args()
    published = api.load_vectors(asked.published)
    with tempfile.TemporaryDirectory() as folder:
        print_table(("Vectors", "Analogies"), adapted(asked.prose, published, asked.word))
        print_table(("Vectors", "Analogies"), halves(asked.corpus, Path(folder)))
        print_table((f"{_HELD_OUT} words learnt back", ""), relearnt(asked.corpus, published))


if __name__ == "__main__":
    main()
