"""`--preset best` beside our defaults and gensim's skip-gram: `python -m benchmarks.presets CORPUS...`.

Each CORPUS is tokenised text, which may be compressed. Times are of whole processes.
"""

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import WORDVEC, Run, measure, print_table, unpacked
from wordvec_cli import api

RUNS = ("gensim", "defaults", "best")
_SETS = ("wordsim353", "men", "jwsd")
_FEWEST_ITEMS = 20  # a set with fewer answers is in another language
_WARM_UP_TOKENS = 20_000


def random_lines(corpus: Path, tokens: int, output: Path) -> Path:
    lines = corpus.read_bytes().splitlines(keepends=True)
    random.Random(0).shuffle(lines)
    with output.open("wb") as sample:
        while lines and tokens > 0:
            tokens -= len(lines[-1].split())
            sample.write(lines.pop())
    return output


def train(name: str, corpus: Path, output: Path, threads: int) -> Run:
    if name == "gensim":
        settings = json.dumps({"sg": 1, "workers": threads})
        return measure(sys.executable, "-m", "benchmarks.peers", name, corpus, output, settings)
    preset = ["--preset", "best"] if name == "best" else []
    return measure(*WORDVEC, "train-sgns", corpus, *preset, "--threads", threads, "-o", output)


def scores(vectors: Path) -> list[str]:
    found = api.evaluate(vectors)
    analogies, similarities = found.analogies["google"], [found.similarity[name] for name in _SETS]
    return [
        f"{analogies.accuracy:.1%}" if analogies.answered >= _FEWEST_ITEMS else "",
        *(f"{one.spearman:.3f}" if one.answered >= _FEWEST_ITEMS else "" for one in similarities),
    ]


def rows(asked: argparse.Namespace, folder: Path) -> Iterator[list[str]]:
    for given in asked.corpora:
        corpus, gensim = unpacked(given, folder), None
        if given == asked.corpora[0] and "best" in asked.only:  # compiles the kernels
            train("best", random_lines(corpus, _WARM_UP_TOKENS, folder / "sample.txt"), folder / "v.bin", 1)
        if asked.tokens:
            corpus = random_lines(corpus, asked.tokens, folder / "sample.txt")
        for name in sorted(asked.only, key=RUNS.index):
            output = folder / f"{name}.bin"
            run = train(name, corpus, output, asked.threads)
            gensim = run if name == "gensim" else gensim
            ratio = f"{run.seconds / gensim.seconds:.2f}" if gensim else ""
            costs = f"{run.seconds:.1f}", ratio, f"{run.cpu_seconds:.0f}", f"{run.peak_mb:,.0f}"
            yield [given.name, name, *costs, *scores(output)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--tokens", type=int, help="use random lines with this many tokens of each corpus")
    parser.add_argument("--only", nargs="+", choices=RUNS, default=RUNS)
    parser.add_argument("--threads", type=int, default=2)
    costs = "Seconds", "Of gensim's", "CPU seconds", "Peak MB"
    with tempfile.TemporaryDirectory() as folder:
        header = "Corpus", "Run", *costs, "Analogies", "WordSim-353", "MEN", "JWSD"
        print_table(header, rows(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
