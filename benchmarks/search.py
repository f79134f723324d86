"""Score `search` beside bm25s on judged collections, and time it on a million short documents.

python -m benchmarks.search [--tasks FOLDER] [--corpus TEXT] [--index FILE] [--vectors FILE]

FOLDER has NAME-documents.csv and NAME-queries.csv (id, text), and NAME-judgements.csv (query, document,
grade), compressed or not. TEXT is cut into a million documents of equal length.
"""

import argparse
import csv
import io
import logging
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

import wordvec_cli as wordvec
from benchmarks.measure import WORDVEC, measure, median_run, print_table
from wordvec_cli.streams import open_input

Search = Callable[[str], list[str]]
TITLES = 300
QUERY = "the price of bread during the french revolution"


def read_rows(folder: Path, name: str) -> list[dict[str, str]]:
    with open_input(next(folder.glob(f"{name}.csv*"))) as stream:
        return list(csv.DictReader(io.StringIO(stream.read().decode(), newline="")))


def peer(documents: list[dict[str, str]]) -> Search:
    """bm25s as its README has it: English stop words and Snowball stems."""
    import bm25s
    import Stemmer

    how = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    model = bm25s.BM25()
    model.index(bm25s.tokenize([row["text"] for row in documents], **how), show_progress=False)

    def search(query: str) -> list[str]:
        (found,), _ = model.retrieve(bm25s.tokenize([query], **how), k=10, show_progress=False)
        return [documents[number]["id"] for number in found]

    return search


def ours(index: wordvec.Index, rank: str) -> Search:
    def search(query: str) -> list[str]:
        with suppress(wordvec.QueryError):
            return [hit.id for hit in index.search(query, rank=rank)]
        return []

    return search


def ndcg(found: list[str], grades: dict[str, float]) -> float:
    def gain(values: list[float]) -> float:
        return sum(value / np.log2(place) for place, value in enumerate(values[:10], 2))

    return gain([grades.get(key, 0) for key in found]) / gain(sorted(grades.values(), reverse=True))


def title(text: str) -> str:
    """Each abstract starts with its title. Take it up to a full stop, and at most eight words."""
    return " ".join(re.split(r" \. ", text)[0].split()[:8])


def quality(folder: Path, vectors: Path | None, scratch: Path) -> None:
    names = sorted(path.name.partition("-documents")[0] for path in folder.glob("*-documents.csv*"))
    gains, titles = defaultdict(list), defaultdict(list)
    for name in names:
        documents, grades = read_rows(folder, f"{name}-documents"), defaultdict(dict)
        for row in read_rows(folder, f"{name}-judgements"):
            grades[row["query"]][row["document"]] = float(row["grade"])
        queries = [row for row in read_rows(folder, f"{name}-queries") if row["id"] in grades]
        known = [row for row in documents if row["text"].strip()]
        known = known[:: -(-len(known) // TITLES)]
        corpus, path = next(folder.glob(f"{name}-documents.csv*")), scratch / f"{name}.index"
        wordvec.build_index(corpus, path, vectors=vectors, field="text", id="id")
        methods = {f"--rank {rank}": ours(wordvec.Index(path), rank) for rank in ("words", "vectors", "both")}
        for method, search in ({"bm25s": peer(documents)} | methods).items():
            gains[method].append(np.mean([ndcg(search(row["text"]), grades[row["id"]]) for row in queries]))
            titles[method].append(np.mean([search(title(row["text"]))[:1] == [row["id"]] for row in known]))
    for heading, scores, form in (("nDCG@10", gains, ".3f"), ("First for its title", titles, ".1%")):
        rows = ([method, *(format(x, form) for x in (*own, np.mean(own)))] for method, own in scores.items())
        print_table((heading, *names, "Mean"), rows)


def build_million(corpus: Path, index: Path, scratch: Path) -> None:
    with open_input(corpus) as stream:
        words = stream.read().split()
    size = len(words) // 1_000_000
    with open(scratch / "million.txt", "wb") as file:
        file.writelines(b" ".join(words[at : at + size]) + b"\n" for at in range(0, size * 1_000_000, size))
    run = measure(*WORDVEC, "index", scratch / "million.txt", "-o", index)
    megabytes = index.stat().st_size / 1e6
    figures = f"{run.seconds:.0f}", f"{megabytes:.0f}", f"{run.peak_mb:.0f}", f"{run.peak_mb / megabytes:.2f}"
    print_table(("Words in a document", "Seconds", "Index, MB", "Peak, MB", "Ratio"), [(size, *figures)])


def timings(index: Path, vectors: Path) -> Iterator[tuple[str, ...]]:
    neighbors = median_run(*WORDVEC, "neighbors", vectors, "bread", repeats=5)
    runs = {"neighbors": neighbors, "search": median_run(*WORDVEC, "search", index, QUERY, repeats=5)}
    for name, run in runs.items():
        ratios = run.seconds / neighbors.seconds, run.cpu_seconds / neighbors.cpu_seconds
        yield name, *(f"{figure:.2f}" for figure in (run.seconds, *ratios)), f"{run.peak_mb:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tasks", type=Path, help="the folder of judged collections")
    parser.add_argument("--corpus", type=Path, help="text of at least a million words")
    parser.add_argument("--index", type=Path, help="where the million documents' index is kept between runs")
    parser.add_argument("--vectors", type=Path, help="for `neighbors`; with --tasks, for the indexes too")
    arguments = parser.parse_args()
    logging.getLogger("wordvec_cli").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        index = arguments.index or Path(folder, "million.index")
        if arguments.tasks:
            quality(arguments.tasks, arguments.vectors, Path(folder))
        if arguments.corpus:
            build_million(arguments.corpus, index, Path(folder))
        if arguments.vectors and index.exists():
            header = ("Command", "Seconds", "Ratio", "Ratio of CPU time", "Peak, MB")
            print_table(header, timings(index, arguments.vectors))


if __name__ == "__main__":
    main()
