"""Our trainers against gensim and fastText: time, memory and quality, as whole processes in one run.

python -m benchmarks.training CORPUS [--only SECTION ...] [--threads 2] [--chart FILE]

CORPUS is tokenised text, which may be compressed.
"""

import argparse
import functools
import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.chart import draw_speeds
from benchmarks.measure import WORDVEC, Run, measure, median_run, print_table, unpacked
from wordvec_cli.analysis.evaluation import Evaluation
from wordvec_cli.api import evaluate

HEADER = ("Run", "Seconds", "Peak MB", "Speed", "Analogies", "WordSim-353", "MEN", "JWSD")
RECIPE = "--subwords 3-6 --dim 200 --sample 1e-4"
_FEWEST_ITEMS = 20  # a set with fewer answers is in another language


@dataclass(frozen=True)
class Result:
    name: str
    run: Run
    scores: Evaluation | None
    peer: "Result | None" = None

    @property
    def speed(self) -> float | None:
        return self.peer and self.peer.run.seconds / self.run.seconds

    def cells(self) -> list[str]:
        timing = [self.name, f"{self.run.seconds:.1f}", f"{self.run.peak_mb:,.0f}"]
        timing.append(f"{self.speed:.1f}x" if self.speed else "")
        if self.scores is None:
            return [*timing, "", "", "", ""]
        google = self.scores.analogies["google"]
        return [
            *timing,
            f"{google.accuracy:.1%}" if google.answered >= _FEWEST_ITEMS else "",
            *(
                f"{score.spearman:.3f}" if score.answered >= _FEWEST_ITEMS else ""
                for score in self.scores.similarity.values()
            ),
        ]


class Bench:
    def __init__(self, corpus: Path, folder: Path, threads: int, repeats: int) -> None:
        self.corpus, self.folder, self.threads, self.repeats = corpus, folder, threads, repeats
        self.output, self.vocab, self.cells = (folder / name for name in ("v.bin", "vocab.txt", "cells"))
        self.sample = folder / "sample.txt"
        with corpus.open("rb") as text:
            self.sample.write_bytes(text.read(1 << 20).decode(errors="ignore").encode())

    def peer(self, name: str, tool: str, **settings: object) -> Result:
        script = (sys.executable, "-m", "benchmarks.peers", tool, self.corpus, self.output)
        self.output.with_suffix(".bin.meta.json").unlink(missing_ok=True)
        return Result(name, measure(*script, json.dumps(settings)), evaluate(self.output))

    def gensim(self, name: str, **settings: object) -> Result:
        return self.peer(f"gensim {name}", "gensim", workers=self.threads, **settings)

    @functools.cached_property
    def gensim_skipgram(self) -> Result:
        return self.gensim("skip-gram", sg=1)

    def sgns(self, name: str, peer: Result, flags: str = "", env: Mapping[str, str] | None = None) -> Result:
        command = (*WORDVEC, "train-sgns", "--threads", self.threads, *flags.split(), "-o", self.output)
        measure(*command, self.sample, env=env)  # compiles the kernels
        run = median_run(*command, self.corpus, repeats=self.repeats, env=env)
        return Result(name, run, evaluate(self.output), peer)

    def from_counts(self, name: str, peer: Result, window: int, trainer: str) -> Result:
        """`vocab`, `cooccur` and a trainer: their times added up, and the highest peak."""

        def pipeline(corpus: Path) -> Run:
            steps = (
                ("vocab", corpus, "-o", self.vocab),
                ("cooccur", corpus, "--vocab", self.vocab, "--window", window, "-o", self.cells),
                (*trainer.split(), self.cells, "--vocab", self.vocab, "-o", self.output),
            )
            runs = [measure(*WORDVEC, *step, "--threads", self.threads) for step in steps]
            return Run(sum(run.seconds for run in runs), max(run.peak_mb for run in runs), "", "")

        pipeline(self.sample)
        runs = sorted((pipeline(self.corpus) for _ in range(self.repeats)), key=lambda run: run.seconds)
        return Result(name, runs[len(runs) // 2], evaluate(self.output), peer)


def skipgram(bench: Bench) -> Iterator[Result]:
    yield bench.gensim_skipgram
    yield bench.sgns("**Skip-gram**", bench.gensim_skipgram)


def settings(bench: Bench) -> Iterator[Result]:
    peer = bench.gensim_skipgram
    yield bench.sgns("Skip-gram, `--export word --no-center`", peer, "--export word --no-center")
    yield bench.sgns("Skip-gram, one thread", peer, "--threads 1")
    avx2_alone = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
    yield bench.sgns("Skip-gram, AVX2 alone", peer, env=avx2_alone)


def recipe(bench: Bench) -> Iterator[Result]:
    yield bench.sgns(f"Recipe, `{RECIPE}`", bench.gensim_skipgram, RECIPE)


def svd(bench: Bench) -> Iterator[Result]:
    yield bench.from_counts("SVD, window 5, with counting", bench.gensim_skipgram, 5, "train-svd")


def large(bench: Bench) -> Iterator[Result]:
    name = "300 dimensions, 15 negatives, 1 epoch"
    yield (peer := bench.gensim(f"skip-gram, {name}", sg=1, vector_size=300, negative=15, epochs=1))
    yield bench.sgns(f"**Skip-gram, {name}**", peer, "--dim 300 --negative 15 --epochs 1")


def cbow(bench: Bench) -> Iterator[Result]:
    yield (peer := bench.gensim("CBOW", sg=0))
    yield bench.sgns("**CBOW**", peer, "--model cbow")


def subwords(bench: Bench) -> Iterator[Result]:
    yield (peer := bench.peer("fastText skip-gram", "fasttext", thread=bench.threads))
    yield bench.sgns("**Subwords**", peer, "--subwords 3-6")


def glove(bench: Bench) -> Iterator[Result]:
    """Stanford's four programs take about ten of gensim's epochs, so half of one is 20 times their speed."""
    epoch = bench.gensim("skip-gram", sg=1, epochs=1).run
    yield (peer := Result("half a gensim epoch", replace(epoch, seconds=epoch.seconds / 2), None))
    yield bench.from_counts(
        "**GloVe, with counting**", peer, 15, "train-glove --dim 50 --epochs 15 --x-max 10"
    )


SECTIONS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    section.__name__: section for section in (skipgram, settings, recipe, svd, large, cbow, subwords, glove)
}


def start_up_rows(bench: Bench) -> Iterator[tuple[str, ...]]:
    click, ours = (
        median_run(*command, repeats=21).seconds
        for command in (
            (sys.executable, "-c", "import click"),
            (Path(sys.executable).with_name("wordvec"), "--help"),
        )
    )
    yield "`wordvec --help`", f"{ours:.3f}", f"{click:.3f} to import Click"
    cache = bench.folder / "cache"
    shutil.rmtree(cache, ignore_errors=True)
    command = (*WORDVEC, "train-sgns", bench.sample, "-o", bench.folder / "v.txt")
    cold, warm = (measure(*command, env={"WORDVEC_CACHE_DIR": str(cache)}).seconds for _ in range(2))
    yield "`train-sgns` on 1 MB, cold cache", f"{cold:.1f}", f"{warm:.1f} with a warm cache"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=[*SECTIONS, "start"], default=[*SECTIONS, "start"])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="of our runs, which report the median")
    parser.add_argument("--chart", type=Path, help="draw the rows in bold, as PNG or SVG")
    asked = parser.parse_args()
    results: list[Result] = []

    def rows(bench: Bench) -> Iterator[list[str]]:
        for name in filter(asked.only.__contains__, SECTIONS):
            for result in SECTIONS[name](bench):
                results.append(result)
                yield result.cells()

    with tempfile.TemporaryDirectory() as name:
        bench = Bench(unpacked(asked.corpus, Path(name)), Path(name), asked.threads, asked.repeats)
        print_table(HEADER, rows(bench))
        if "start" in asked.only:
            print_table(("Start-up", "Seconds", "Against"), start_up_rows(bench))
    if asked.chart:
        bars = [
            (result.name.strip("*"), result.run.seconds, result.peer.name, result.peer.run.seconds)
            for result in results
            if result.peer and result.name.startswith("**")
        ]
        draw_speeds(bars, f"Whole processes on {asked.corpus.name}, {asked.threads} threads", asked.chart)


if __name__ == "__main__":
    main()
