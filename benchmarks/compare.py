"""Score `compare` where the truth is known, and time it.

python -m benchmarks.compare CORPUS [--speeches FOLDER] [--sections planted null speeches speed] [--seeds 1]
"""

import argparse
import itertools
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import WORDVEC, measure, print_table
from wordvec_cli import api
from wordvec_cli.streams import open_input

PLANTED = 40
NULL_HEADER = ("Split", "Words", "p < 0.05", "The same, rarest quarter to commonest", "p < 0.001", "q < 0.05")

Lines = list[list[str]]


def write_sides(lines: Lines, in_second: np.ndarray, folder: Path) -> list[Path]:
    paths = [folder / "a.txt", folder / "b.txt"]
    for path, chosen in zip(paths, (~in_second, in_second), strict=True):
        path.write_text("".join(" ".join(line) + "\n" for line in itertools.compress(lines, chosen)), "utf-8")
    return paths


def planted(lines: Lines, seed: int, folder: Path) -> tuple[object, ...]:
    """In one random half, 40 words of 100 to 600 occurrences are each rewritten as another such word."""
    rng = np.random.default_rng(seed)
    in_second = rng.random(len(lines)) < 0.5
    a, b = (Counter(itertools.chain(*itertools.compress(lines, side))) for side in (~in_second, in_second))
    pool = sorted(word for word in a if a[word] + b[word] <= 600 and min(a[word], b[word]) >= 50)
    chosen = rng.choice(pool, 2 * PLANTED, replace=False).tolist()
    hosts = dict(zip(chosen[:PLANTED], chosen[PLANTED:], strict=True))
    rewritten = [
        [hosts.get(word, word) for word in line] if second else line
        for line, second in zip(lines, in_second, strict=True)
    ]
    rows = api.compare_corpora(*write_sides(rewritten, in_second, folder)).rows
    is_planted, flagged = np.array([[row.word in chosen[PLANTED:], row.q < 0.05] for row in rows]).T
    return seed, len(rows), is_planted[:PLANTED].sum(), flagged.sum(), (flagged & is_planted).sum()


def calibration(name: str, rows: list) -> tuple[object, ...]:
    by_count = sorted(rows, key=lambda row: (row.count_a + row.count_b, row.word))
    p = np.array([row.p for row in by_count])
    quarters = ", ".join(f"{(part < 0.05).mean():.1%}" for part in np.array_split(p, 4))
    return (
        name,
        len(p),
        f"{(p < 0.05).mean():.1%}",
        quarters,
        (p < 0.001).sum(),
        sum(row.q < 0.05 for row in rows),
    )


def null_lines(lines: Lines, seeds: range, folder: Path) -> Iterator[tuple[object, ...]]:
    for ratio, seed in itertools.product((1, 5), seeds):
        in_second = np.random.default_rng(seed).random(len(lines)) < 1 / (1 + ratio)
        yield calibration(
            f"lines, {ratio} to 1", api.compare_corpora(*write_sides(lines, in_second, folder)).rows
        )


def null_speeches(speeches: Path, seeds: range) -> Iterator[tuple[object, ...]]:
    files, text = (
        np.array(sorted(map(str, speeches.iterdir()))),
        api.TextOptions(tokenizer="words", lowercase=True),
    )
    for (unit, ratio), seed in itertools.product((("document", 1), ("document", 5), ("line", 1)), seeds):
        in_second = np.random.default_rng(seed).permutation(len(files)) < len(files) / (1 + ratio)
        sides, options = (
            (files[~in_second].tolist(), files[in_second].tolist()),
            api.CompareOptions(unit=unit),
        )
        found = api.compare_corpora(*sides, options=options, text=text)
        yield calibration(f"speeches, {ratio} to 1, shuffled by {unit}", found.rows)


def speed(lines: Lines, folder: Path) -> Iterator[tuple[object, ...]]:
    """The longer run repeats the text and raises --min-count with it, so that only the length differs."""
    a, b = write_sides(lines, np.random.default_rng(0).random(len(lines)) < 0.5, folder)
    (folder / "few").write_text("".join(" ".join(line) + "\n" for line in lines[:2000]), "utf-8")
    measure(*WORDVEC, "compare", folder / "few", folder / "few")  # compiles the kernels
    measure(*WORDVEC, "train-sgns", folder / "few", "-o", folder / "out.bin")
    runs = {
        "train-sgns on both": measure(*WORDVEC, "train-sgns", a, b, "-o", folder / "out.bin"),
        "compare": measure(*WORDVEC, "compare", a, b),
    }
    known = {word for word, count in Counter(itertools.chain(*lines)).items() if count >= 5}
    for path in (a, b):
        kept = (
            " ".join(filter(known.__contains__, line.split())) for line in path.read_text("utf-8").split("\n")
        )
        path.write_text("\n".join(kept) * 3, "utf-8")
    runs["compare, on 3 times the text"] = measure(*WORDVEC, "compare", a, b, "--min-count", 150)
    for name, run in runs.items():
        ratio = run.seconds / runs["train-sgns on both"].seconds
        yield name, f"{run.seconds:.1f}", f"{ratio:.2f}", f"{run.cpu_seconds:.1f}", f"{run.peak_mb:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="tokenised text, a paragraph a line")
    parser.add_argument("--lines", type=int, default=70_000, help="how much of it to use")
    parser.add_argument(
        "--speeches", type=Path, help="a folder of documents: python data/fetch_sotu.py FOLDER/"
    )
    sections = ["planted", "null", "speeches", "speed"]
    parser.add_argument("--sections", nargs="+", choices=sections, default=sections)
    parser.add_argument("--seeds", type=int, default=1, help="random splits of each kind")
    arguments = parser.parse_args()
    with open_input(arguments.corpus) as stream:
        lines = [line.decode().split() for line in itertools.islice(stream, arguments.lines)]
    seeds = range(1, arguments.seeds + 1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "planted" in arguments.sections:
            header = ("Seed", "Words", "Planted in the top 40", "q < 0.05", "Planted among those")
            print_table(header, (planted(lines, seed, folder) for seed in seeds))
        if "null" in arguments.sections:
            print_table(NULL_HEADER, null_lines(lines, seeds, folder))
        if "speeches" in arguments.sections and arguments.speeches:
            print_table(NULL_HEADER, null_speeches(arguments.speeches, seeds))
        if "speed" in arguments.sections:
            print_table(("Run", "Seconds", "Ratio", "CPU seconds", "Peak MB"), speed(lines, folder))


if __name__ == "__main__":
    main()
