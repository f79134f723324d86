"""Score `compare` where the truth is known, and time it.

python -m benchmarks.compare CORPUS [--speeches FOLDER] [--news CSV] [--sections planted ...] [--seeds 1]
"""

import argparse
import csv
import itertools
import re
import tempfile
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import WORDVEC, measure, print_table
from wordvec_cli import api
from wordvec_cli.streams import open_input

PLANTED = 40
ARTICLES = 1200
NULL_HEADER = ("Split", "Words", "p < 0.05", "The same, rarest quarter", "q < 0.05", "Above the band")

Lines = list[list[str]]
Results = Iterator[tuple[object, ...]]


def split(items: list, shares: list[int], rng: np.random.Generator) -> list[list]:
    """Deal the items to eras at random. They keep their order."""
    eras = rng.choice(len(shares), len(items), p=np.divide(shares, sum(shares)))
    return [list(itertools.compress(items, eras == era)) for era in range(len(shares))]


def write_lines(path: Path, lines: Lines) -> Path:
    path.write_text("".join(" ".join(line) + "\n" for line in lines), "utf-8")
    return path


def write_eras(eras: list[Lines], folder: Path) -> list[Path]:
    return [write_lines(folder / str(number), lines) for number, lines in enumerate(eras)]


def plant(eras: list[Lines], rng: np.random.Generator) -> tuple[list[Lines], dict[str, int]]:
    """Rewrite 40 words of 100 to 600 occurrences as 40 other such words, each from some era on.

    Return the new eras, and the first era in which each of the second 40 has its new meaning.
    """
    counts = [Counter(itertools.chain(*lines)) for lines in eras]
    total = sum(counts, Counter())
    pool = sorted(w for w, n in total.items() if 100 <= n <= 600 and n - max(c[w] for c in counts) >= 50)
    donors, hosts = rng.choice(pool, (2, PLANTED), replace=False).tolist()
    since = {host: 1 + at % (len(eras) - 1) for at, host in enumerate(hosts)}
    rewritten = []
    for era, lines in enumerate(eras):
        new = {donor: host for donor, host in zip(donors, hosts, strict=True) if since[host] <= era}
        rewritten.append([[new.get(word, word) for word in line] for line in lines])
    return rewritten, since


def planted(lines: Lines, seeds: range, folder: Path) -> Results:
    for count, seed in itertools.product((4, 2), seeds):
        rng = np.random.default_rng(seed)
        eras, since = plant(split(lines, [1] * count, rng), rng)
        rows = api.compare_corpora(*write_eras(eras, folder)).rows
        top = [row for row in rows[:PLANTED] if row.word in since]
        right = sum(row.when == str(since[row.word]) for row in top) if count > 2 else ""
        flagged = [row.word in since for row in rows if row.q < 0.05]
        yield count, len(rows), len(top), right, len(flagged), sum(flagged)


def calibration(name: str, found: api.Comparison) -> tuple[object, ...]:
    """The last figure is the share of the time lines' points that lie beyond their band for chance."""
    uses = [sum(row[column] for column in row if column.startswith("count_")) for row in found.table()]
    by_count = sorted(zip(uses, found, strict=True), key=lambda pair: (pair[0], pair[1].word))
    is_small = np.array([row.p < 0.05 for _, row in by_count])
    courses = [trace.course for trace in found._space.traces.values()]
    above = np.concatenate([(one.distances > one.chance)[one.distances > 0] for one in courses])
    shares = (f"{part.mean():.1%}" for part in (is_small, is_small[: len(found) // 4]))
    return name, len(found), *shares, sum(row.q < 0.05 for row in found), f"{above.mean():.1%}"


def null_lines(lines: Lines, seeds: range, folder: Path) -> Results:
    for shares, seed in itertools.product(([1, 1, 1, 1], [1, 1], [5, 1]), seeds):
        eras = write_eras(split(lines, shares, np.random.default_rng(seed)), folder)
        yield calibration(f"lines, {shares}", api.compare_corpora(*eras))


def null_speeches(speeches: Path, seeds: range) -> Results:
    files, text = sorted(speeches.iterdir()), api.TextOptions(tokenizer="words", lowercase=True)
    kinds = {
        "files": api.CompareOptions(),
        "lines": api.CompareOptions(unit="line"),
        "files, --frequency": api.CompareOptions(frequency=True),
    }
    splits = [([1] * 5, kind) for kind in kinds] + [([1, 1], "files"), ([5, 1], "files"), ([1, 1], "lines")]
    for (shares, kind), seed in itertools.product(splits, seeds):
        eras = split(files, shares, np.random.default_rng(seed))
        found = api.compare_corpora(*eras, options=kinds[kind], text=text)
        yield calibration(f"speeches, {shares}, {kind}", found)


def archives(
    a: Lines, b: Lines, rng: np.random.Generator, folder: Path
) -> Iterator[tuple[str, object, object]]:
    """The ways in which archives spoil two sets of articles."""

    def files(name: str, texts: list[str]) -> Path:
        path = Path(tempfile.mkdtemp(prefix=name, dir=folder))
        for number, text in enumerate(texts):
            (path / f"{number:05}.txt").write_text(text, "utf-8")
        return path

    def edited(article: list[str]) -> list[str]:
        return ["updated", *(word for word in article if rng.random() > 0.04)]

    def wrapped(articles: Lines) -> list[str]:
        return [textwrap.fill(" ".join(article), 72) for article in articles]

    eighths = [b[len(b) * at // 8 : len(b) * (at + 1) // 8] for at in range(8)]
    a_files = files("a", list(map(" ".join, a)))
    yield "As they are", a, b
    yield "Every row twice", a * 2, b * 2
    yield "A tenth of the rows five times", a + a[::10] * 4, b + b[::10] * 4
    yield "The same, edited", a + list(map(edited, a[::10] * 4)), b + list(map(edited, b[::10] * 4))
    yield "One article 31 times", a, b + [max(b, key=len)] * 30
    yield "One side joined into 8 rows", a, [list(itertools.chain(*part)) for part in eighths]
    yield "Into 8 files", a_files, files("b", ["\n".join(map(" ".join, part)) for part in eighths])
    yield (
        "One side cut into rows of 20 words",
        a,
        [one[at : at + 20] for one in b for at in range(0, len(one), 20)],
    )
    yield "One side's files wrapped", a_files, files("b", wrapped(b))
    yield "Each side one wrapped file", *(files("w", ["\n\n".join(wrapped(side))]) for side in (a, b))
    yield "Each side one line", *(files("l", [" ".join(itertools.chain(*side))]) for side in (a, b))


def spoiled(news: Path, seeds: range, folder: Path) -> Results:
    with open(news, encoding="utf-8", newline="") as table:
        articles = [re.findall(r"\w+", row["text"].lower()) for row in csv.DictReader(table) if row["text"]]
    for seed in seeds:
        rng = np.random.default_rng(seed)
        sides = split([articles[at] for at in rng.permutation(len(articles))[:ARTICLES]], [1, 1], rng)
        changed, since = plant(sides, rng)
        pairs = zip(archives(*sides, rng, folder), archives(*changed, rng, folder), strict=True)
        for (name, *null), (_, *with_planted) in pairs:
            found = api.compare_corpora(*null)
            top = api.compare_corpora(*with_planted).rows[:PLANTED]
            yield (
                *calibration(name, found),
                "yes" if found.doubts else "no",
                sum(row.word in since for row in top),
            )


def speed(lines: Lines, folder: Path) -> Results:
    """The same text in more and more eras. Each run tests the same words."""
    rng, few = np.random.default_rng(0), write_lines(folder / "few", lines[:1000])
    measure(*WORDVEC, "compare", few, few, few)  # compiles the kernels
    counts = Counter(itertools.chain(*lines))
    words = write_lines(folder / "words", [[word] for word, count in counts.items() if count >= 150])
    whole = write_lines(folder / "whole", lines)
    runs = {"train-sgns": measure(*WORDVEC, "train-sgns", whole, "-o", folder / "out.bin")}
    for count in (2, 5, 50):
        eras = write_eras(split(lines, [1] * count, rng), folder)
        runs[f"compare, {count} eras"] = measure(*WORDVEC, "compare", *eras, "--words", words)
    for name, run in runs.items():
        ratio = run.seconds / runs["train-sgns"].seconds
        yield name, f"{run.seconds:.1f}", f"{ratio:.2f}", f"{run.cpu_seconds:.1f}", f"{run.peak_mb:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="tokenised text, a paragraph a line")
    parser.add_argument("--lines", type=int, default=71_000, help="how much of it to use")
    parser.add_argument("--speeches", type=Path, help="a folder of documents, such as data/demo/speeches")
    parser.add_argument("--news", type=Path, help="a CSV file with an article in each row's `text`")
    sections = ["planted", "null", "speeches", "archives", "speed"]
    parser.add_argument("--sections", nargs="+", choices=sections, default=sections)
    parser.add_argument("--seeds", type=int, default=1, help="random splits of each kind")
    arguments = parser.parse_args()
    with open_input(arguments.corpus) as stream:
        lines = [line.decode().split() for line in itertools.islice(stream, arguments.lines)]
    seeds = range(1, arguments.seeds + 1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "planted" in arguments.sections:
            header = (
                "Eras",
                "Words",
                "Planted in the top 40",
                "Right `when`",
                "q < 0.05",
                "Planted of those",
            )
            print_table(header, planted(lines, seeds, folder))
        if "null" in arguments.sections:
            print_table(NULL_HEADER, null_lines(lines, seeds, folder))
        if "speeches" in arguments.sections and arguments.speeches:
            print_table(NULL_HEADER, null_speeches(arguments.speeches, seeds))
        if "archives" in arguments.sections and arguments.news:
            header = (*NULL_HEADER, "Warned", "Planted in the top 40")
            print_table(header, spoiled(arguments.news, seeds, folder))
        if "speed" in arguments.sections:
            print_table(("Run", "Seconds", "Ratio", "CPU seconds", "Peak MB"), speed(lines, folder))


if __name__ == "__main__":
    main()
