"""Our trainers beside an earlier release and other tools: time, memory and quality, as whole processes.

python -m benchmarks.training CORPUS [--only TASK[:TOOL,...] ...] [--save FILE] [--release CHECKOUT]

CORPUS is tokenised text, which may be compressed. `--only glove cbow:wordvec,release` runs every tool on
the first task and two on the second. "Our speed" is a tool's time over ours in the same run.
"""

import argparse
import importlib.util
import json
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.measure import WORDVEC, Run, measure, median_run, print_table, unpacked
from benchmarks.results import HEADER, OURS, Result, save
from wordvec_cli.api import evaluate

RELEASE = "release"
_FEWEST_ITEMS = 20  # a set with fewer answers is in another language
_SAMPLE_BYTES = 1 << 18
_TOOL_NAMES = {
    RELEASE: "The release",
    "fasttext": "fastText",
    "stanford": "Stanford GloVe",
    "pword2vec": "pWord2Vec",
}


@dataclass(frozen=True)
class Task:
    """With a `window`, our time includes `vocab` and `cooccur`. `peers` gives each one's own arguments."""

    title: str
    command: str
    peers: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    window: int | None = None
    env: Mapping[str, str] = field(default_factory=dict)


TASKS = {
    "skipgram": Task("Skip-gram", "train-sgns", {"pword2vec": {}, "gensim": {"sg": 1}}),
    "avx2": Task(
        "Skip-gram, AVX2 alone",
        "train-sgns",
        env={"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"},
    ),
    "large": Task(
        "Skip-gram, 300 dimensions, 15 negatives, 1 epoch",
        "train-sgns --dim 300 --negative 15 --epochs 1",
        {
            "pword2vec": {"size": 300, "negative": 15, "iter": 1},
            "gensim": {"sg": 1, "vector_size": 300, "negative": 15, "epochs": 1},
        },
    ),
    "cbow": Task("CBOW", "train-sgns --model cbow", {"gensim": {"sg": 0}}),
    "subwords": Task("Subwords", "train-sgns --subwords 3-6", {"fasttext": {}}),
    "glove": Task(
        "GloVe, with counting",
        "train-glove --dim 50 --epochs 15 --x-max 10",
        {"stanford": {"window-size": 15, "vector-size": 50, "iter": 15, "x-max": 10}},
        window=15,
    ),
    "svd": Task("SVD, with counting", "train-svd", window=5),
}


class Bench:
    def __init__(self, asked: argparse.Namespace, folder: Path) -> None:
        self._asked, self._folder = asked, folder
        self._corpus, self._sample = unpacked(asked.corpus, folder).resolve(), folder / "sample.txt"
        self._output = folder / "v.bin"
        with self._corpus.open("rb") as text:
            self._sample.write_bytes(text.read(_SAMPLE_BYTES).decode(errors="ignore").encode())

    def rows(self, task: Task, tools: list[str]) -> Iterator[list[str]]:
        """Repeats take turns, so that a machine whose speed drifts favours no tool."""
        measured: dict[str, list[Result]] = {}
        for tool in tools:
            if lacking := self._lacking(tool):
                print(f"{task.title}: {_TOOL_NAMES.get(tool, tool)} is skipped; {lacking}", file=sys.stderr)
            else:
                measured[tool] = [self._result(task, tool)]
        for tool in [one for one in measured if one in (OURS, RELEASE)] * (self._asked.repeats - 1):
            measured[tool].append(self._result(task, tool))
        medians = {
            tool: sorted(results, key=lambda result: result.seconds)[len(results) // 2]
            for tool, results in measured.items()
        }
        for result in medians.values():
            if self._asked.save:
                save(result, self._asked.save)
            yield result.cells(medians.get(OURS))

    def _result(self, task: Task, tool: str) -> Result:
        for stale in self._folder.glob("v.bin*"):
            stale.unlink()
        run = self._wordvec(task, tool) if tool in (OURS, RELEASE) else self._peer(tool, task.peers[tool])
        name, setting = (
            _TOOL_NAMES.get(tool, tool),
            f"{self._asked.corpus.name}, {self._asked.threads} threads",
        )
        print(f"{task.title}: {name}, {run.seconds:.1f} s", file=sys.stderr)
        return Result(task.title, name, setting, run.seconds, run.cpu_seconds, run.peak_mb, self._scores())

    def _lacking(self, tool: str) -> str | None:
        if tool in ("gensim", "fasttext"):
            return None if importlib.util.find_spec(tool) else "install the 'bench' extra"
        return None if tool == OURS or getattr(self._asked, tool) else f"give --{tool}"

    def _wordvec(self, task: Task, tool: str) -> Run:
        """The steps' times added up, and the highest peak. `python -m` runs the checkout it starts in."""
        checkout = self._asked.release if tool == RELEASE else Path(__file__).parents[1]
        vocab, cells = self._folder / "vocab.txt", self._folder / "cells"

        def pipeline(corpus: Path) -> Run:
            steps: list[tuple[object, ...]] = [(*task.command.split(), corpus, "-o", self._output)]
            if task.window:
                steps = [
                    ("vocab", corpus, "-o", vocab),
                    ("cooccur", corpus, "--vocab", vocab, "--window", task.window, "-o", cells),
                    (*task.command.split(), cells, "--vocab", vocab, "-o", self._output),
                ]
            threads = "--threads", self._asked.threads
            runs = [measure(*WORDVEC, *step, *threads, env=task.env, folder=checkout) for step in steps]
            cells.unlink(missing_ok=True)  # or the next run would pay for deleting it
            seconds, cpu_seconds = sum(run.seconds for run in runs), sum(run.cpu_seconds for run in runs)
            return Run(seconds, max(run.peak_mb for run in runs), "", "", cpu_seconds)

        pipeline(self._sample)  # compiles the kernels
        return pipeline(self._corpus)

    def _peer(self, tool: str, settings: Mapping[str, object]) -> Run:
        threads = self._asked.threads
        if tool == "pword2vec":
            given = {
                "train": self._corpus,
                "output": self._output,
                "binary": 1,
                "threads": threads,
                **settings,
            }
            flags = (word for name, value in given.items() for word in (f"-{name}", value))
            return measure(self._asked.pword2vec.resolve(), *flags)
        more: dict[str, object] = {{"gensim": "workers", "fasttext": "thread"}.get(tool, "threads"): threads}
        if tool == "stanford":
            more["programs"] = str(self._asked.stanford.resolve())
        script = sys.executable, "-m", "benchmarks.peers", tool, self._corpus, self._output
        return measure(*script, json.dumps({**settings, **more}))

    def _scores(self) -> list[str]:
        scores = evaluate(self._output)
        google = scores.analogies["google"]
        analogies = google, google.sections["semantic"], google.sections["syntactic"]
        return [
            *(f"{one.accuracy:.1%}" if one.answered >= _FEWEST_ITEMS else "" for one in analogies),
            *(
                f"{one.spearman:.3f}" if one.answered >= _FEWEST_ITEMS else ""
                for one in scores.similarity.values()
            ),
        ]

    def start_up_rows(self) -> Iterator[tuple[str, ...]]:
        click, ours = (
            median_run(*command, repeats=21).seconds
            for command in (
                (sys.executable, "-c", "import click"),
                (Path(sys.executable).with_name("wordvec"), "--help"),
            )
        )
        yield "`wordvec --help`", f"{ours:.3f}", f"{click:.3f} to import Click"
        command = (*WORDVEC, "train-sgns", self._sample, "-o", self._folder / "v.txt")
        cache = {"WORDVEC_CACHE_DIR": str(self._folder / "cache")}
        cold, warm = (measure(*command, env=cache).seconds for _ in range(2))
        yield "`train-sgns` on 256 KiB, cold cache", f"{cold:.1f}", f"{warm:.1f} with a warm cache"


def choice(text: str) -> tuple[Task | None, list[str]]:
    """A task and its tools, ours first. The start-up table is no task."""
    name, _, listed = text.partition(":")
    if text == "start":
        return None, []
    if name not in TASKS:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(TASKS)} and start")
    known = [OURS, RELEASE, *TASKS[name].peers]
    wanted = listed.split(",") if listed else known
    if not set(wanted) <= set(known):
        raise argparse.ArgumentTypeError(f"{name} is run by {', '.join(known)}")
    return TASKS[name], [tool for tool in known if tool in wanted]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    names = [*TASKS, "start"]
    parser.add_argument("corpus", type=Path)
    parser.add_argument(
        "--only", nargs="+", type=choice, default=[*map(choice, names)], help=", ".join(names)
    )
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument(
        "--repeats", type=int, default=1, help="of wordvec and the release; reports the median"
    )
    parser.add_argument("--release", type=Path, help="a checkout of an earlier release")
    parser.add_argument("--stanford", type=Path, help="the folder of Stanford GloVe's four programs")
    parser.add_argument("--pword2vec", type=Path, help="Intel's pWord2Vec program")
    parser.add_argument("--save", type=Path, help="add each result to this file, for benchmarks.chart")
    asked = parser.parse_args()
    if asked.release and not (asked.release / "wordvec_cli").is_dir():  # the installed code would run instead
        parser.error(f"{asked.release} is not a checkout of wordvec")
    with tempfile.TemporaryDirectory() as folder:
        bench, tasks = Bench(asked, Path(folder)), [(task, tools) for task, tools in asked.only if task]
        if tasks:
            print_table(HEADER, (row for task, tools in tasks for row in bench.rows(task, tools)))
        if len(tasks) < len(asked.only):
            print_table(("Start-up", "Seconds", "Against"), bench.start_up_rows())


if __name__ == "__main__":
    main()
