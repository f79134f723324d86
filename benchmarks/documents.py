"""Score document vectors on the Lee corpus, and time `embed` against `vocab`.

python -m benchmarks.documents VECTORS [--corpus TEXT] [--lee FOLDER]
"""

import argparse
import importlib.util
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import WORDVEC, measure, median_run, print_table
from wordvec_cli import api
from wordvec_cli.core.arrays import unit_rows


def gensim_test_data() -> Path:
    spec = importlib.util.find_spec("gensim")
    if spec is None or spec.origin is None:
        raise SystemExit("install gensim, whose test data holds the Lee corpus, or give --lee FOLDER")
    return Path(spec.origin).parent / "test" / "test_data"


def lee_scores(path: Path, folder: Path) -> Iterator[tuple[str, str]]:
    """Fifty news items, each pair rated by people (Lee, Pincombe and Welsh, 2005)."""
    vectors, rated = api.load_vectors(path), np.loadtxt(folder / "similarities0-1.txt")
    text = api.TextOptions(tokenizer="words", lowercase=True, encoding="latin-1")
    pairs = np.triu_indices(len(rated), 1)
    equal_counts = api.Vectors(vectors.words, vectors.matrix, counts=np.ones(len(vectors), np.int64))
    for name, used in (("embed", vectors), ("a plain mean", equal_counts)):
        units = unit_rows(api.embed_documents(used, folder / "lee.cor", text=text).matrix)
        yield name, f"{np.corrcoef((units @ units.T)[pairs], rated[pairs])[0, 1]:.3f}"


def speed(vectors: Path, corpus: Path, folder: Path) -> Iterator[tuple[str, ...]]:
    for copies, run in ((1, median_run), (5, measure)):
        vocab = run(*WORDVEC, "vocab", *[corpus] * copies, "-o", folder / "vocab.txt")
        embed = run(*WORDVEC, "embed", vectors, *[corpus] * copies, "-o", folder / "documents.npy")
        figures = vocab.seconds, embed.seconds, embed.seconds / vocab.seconds
        yield str(copies), *(f"{figure:.2f}" for figure in figures), f"{embed.peak_mb:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path, help="lower-case English vectors")
    parser.add_argument("--corpus", type=Path, help="tokenised text to time")
    parser.add_argument("--lee", type=Path, help="the folder of lee.cor (default: gensim's test data)")
    arguments = parser.parse_args()
    print_table(("Method", "Pearson's r"), lee_scores(arguments.vectors, arguments.lee or gensim_test_data()))
    if arguments.corpus:
        with tempfile.TemporaryDirectory() as folder:
            header = ("Copies of the corpus", "vocab, seconds", "embed, seconds", "Ratio", "embed, peak MB")
            print_table(header, speed(arguments.vectors, arguments.corpus, Path(folder)))


if __name__ == "__main__":
    main()
