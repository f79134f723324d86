"""How the trainers take a longer corpus, a small memory budget, and short or long lines.

python -m benchmarks.scale CORPUS [--threads 2] [--repeats 3]
"""

import argparse
import filecmp
import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.counting import HEADER, Row, reshaped, row
from benchmarks.measure import WORDVEC, measure, median_run, print_table, unpacked


def longer_corpus(corpus: Path, folder: Path, threads: int, repeats: int) -> Iterator[Row]:
    train = (
        *WORDVEC,
        "train-sgns",
        "--vocab",
        folder / "vocab",
        "--threads",
        threads,
        "-o",
        folder / "v.bin",
    )
    yield row("train-sgns", once := median_run(*train, corpus, repeats=repeats))
    yield row("the same, 10 times the corpus", measure(*train, *[corpus] * 10), once, "one")


def small_budget(corpus: Path, folder: Path, threads: int) -> Iterator[Row]:
    cells, common = folder / "cells", ("--vocab", folder / "vocab", "--threads", threads)
    measure(*WORDVEC, "cooccur", corpus, *common, "--window", 15, "-o", cells)
    train = (*WORDVEC, "train-glove", cells, *common, "--dim", 50)
    held = measure(*train, "-o", folder / "held.bin")
    yield row(f"train-glove on {cells.stat().st_size / 1e6:,.0f} MB of cells", held)
    spilled = measure(*train, "--memory", "100M", "-o", folder / "spilled.bin")
    if not filecmp.cmp(folder / "held.bin", folder / "spilled.bin", shallow=False):
        raise SystemExit("--memory changed the bytes")
    yield row("the same, --memory 100M (same bytes)", spilled, held, "the default")


def line_lengths(corpus: Path, folder: Path, threads: int, repeats: int) -> Iterator[Row]:
    for size, path in reshaped(corpus, folder):
        train = (*WORDVEC, "train-sgns", path, "--epochs", 2, "-o", folder / "v.bin")
        one, many = (median_run(*train, "--threads", count, repeats=repeats) for count in (1, threads))
        yield row(f"train-sgns --epochs 2, {size:,} tokens a line", many, one, "one thread")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="of the short runs, which report the median")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus = unpacked(asked.corpus, folder)
        measure(*WORDVEC, "vocab", corpus, "-o", folder / "vocab")
        rows = itertools.chain(
            longer_corpus(corpus, folder, asked.threads, asked.repeats),
            small_budget(corpus, folder, asked.threads),
            line_lengths(corpus, folder, asked.threads, asked.repeats),
        )
        print_table(HEADER, rows)


if __name__ == "__main__":
    main()
