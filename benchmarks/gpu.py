"""Both trainers on the GPU against the CPU: `python -m benchmarks.gpu CORPUS`.

CORPUS is English text, already tokenised. Skip-gram runs at its defaults, and GloVe at Stanford's demo's.
"""

import argparse
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measure import WORDVEC, measure, median_run, print_table, unpacked
from wordvec_cli.api.evaluation import evaluate
from wordvec_cli.core.parallel import thread_count

HEADER = (
    "Trainer",
    "Device",
    "Whole process (s)",
    "Training only (M/s)",
    "Training, times the CPU's",
    "Last loss",
    "Analogies (%)",
    "WordSim-353",
    "MEN",
)
EPOCH = re.compile(r"loss ([\d.]+), ([\d,]+) \w+ in [\d.]+ s \(([\d.,]+)(M?) ")


def read_epochs(log: str) -> tuple[float, str]:
    """The units a second, and the last loss. Epoch 1 loads the kernels, so it sets no speed."""
    epochs = [
        (int(units.replace(",", "")), float(pace.replace(",", "")) * (1e6 if millions else 1), loss)
        for loss, units, pace, millions in EPOCH.findall(log)
    ]
    if len(epochs) < 2:
        raise SystemExit(f"the benchmark needs two epochs or more, each with a loss:\n{log}")
    speed = sum(units for units, _, _ in epochs[1:]) / sum(units / pace for units, pace, _ in epochs[1:])
    return speed, epochs[-1][2]


def compare(
    command: Sequence[object], output: Path, threads: int, repeats: int
) -> Iterator[Sequence[object]]:
    baseline = None
    for device in "cpu", "cuda":
        flags = ("--device", device, "--threads", threads, "-o", output)
        run = median_run(*WORDVEC, *command, *flags, repeats=repeats)
        card = re.search(r"^device: (.+)", run.err, re.MULTILINE)
        speed, loss = read_epochs(run.err)
        scores = evaluate(output, analogies=["google"], similarity=["wordsim353", "men"])
        baseline = baseline or speed
        yield (
            command[0],
            card[1] if card else f"CPU, {threads} threads",
            f"{run.seconds:.1f}",
            f"{speed / 1e6:.4g}",
            f"{speed / baseline:.3g}",
            loss,
            f"{100 * (scores.analogies['google'].accuracy or 0):.1f}",
            *(f"{one.spearman or 0:.3f}" for one in scores.similarity.values()),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--dim", type=int, help="default: 100 for skip-gram, and 50 for GloVe")
    parser.add_argument("--epochs", type=int, help="default: each trainer's own")
    parser.add_argument("--threads", type=int, default=thread_count())
    parser.add_argument("--repeats", type=int, default=3)
    asked = parser.parse_args()
    epochs = ("--epochs", asked.epochs) if asked.epochs else ()
    with tempfile.TemporaryDirectory() as name:
        vocab, cells, output = (Path(name, file) for file in ("vocab.txt", "cells.bin", "v.safetensors"))
        corpus = unpacked(asked.corpus, Path(name))
        measure(*WORDVEC, "vocab", corpus, "-o", vocab)
        measure(*WORDVEC, "cooccur", corpus, "--vocab", vocab, "--window", 15, "-o", cells)
        commands = (
            ("train-sgns", corpus, "--dim", asked.dim or 100, *epochs),
            ("train-glove", cells, "--vocab", vocab, "--dim", asked.dim or 50, "--x-max", 10, *epochs),
        )
        print("Speeds are millions of tokens a second for train-sgns, and of cells for train-glove.")
        print_table(
            HEADER, (row for one in commands for row in compare(one, output, asked.threads, asked.repeats))
        )


if __name__ == "__main__":
    main()
