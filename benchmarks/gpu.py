"""Both trainers on the GPU against the CPU: `python -m benchmarks.gpu CORPUS`.

CORPUS is English text, already tokenised. The aims assume 100 dimensions, an H100, and 16 threads.
"""

import argparse
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measure import WORDVEC, measure, median_run, print_table
from wordvec_cli.api.evaluation import evaluate
from wordvec_cli.core.parallel import thread_count

HEADER = (
    "Trainer",
    "Device",
    "Whole process (s)",
    "Whole process (M/s)",
    "Training only (M/s)",
    "Training, times the CPU's",
    "Last loss",
    "Analogies (%)",
    "Points above the CPU's",
)
EPOCH = re.compile(r"loss ([\d.]+), ([\d,]+) \w+ in [\d.]+ s \(([\d.,]+)(M?) ")


def read_epochs(log: str) -> tuple[int, float, str]:
    """The units trained, the units a second, and the last loss. Epoch 1 compiles, so it sets no speed."""
    epochs = [
        (int(units.replace(",", "")), float(pace.replace(",", "")) * (1e6 if millions else 1), loss)
        for loss, units, pace, millions in EPOCH.findall(log)
    ]
    if len(epochs) < 2:
        raise SystemExit(f"the benchmark needs two epochs or more, each with a loss:\n{log}")
    speed = sum(units for units, _, _ in epochs[1:]) / sum(units / pace for units, pace, _ in epochs[1:])
    return sum(units for units, _, _ in epochs), speed, epochs[-1][2]


def compare(
    command: Sequence[object], output: Path, threads: int, repeats: int
) -> Iterator[Sequence[object]]:
    baseline = None
    for device in "cpu", "cuda":
        flags = ("--device", device, "--threads", threads, "-o", output)
        run = median_run(*WORDVEC, *command, *flags, repeats=repeats)
        card = re.search(r"^device: (.+)", run.err, re.MULTILINE)
        units, speed, loss = read_epochs(run.err)
        accuracy = evaluate(output, analogies=["google"]).analogies["google"].accuracy
        points = float("nan") if accuracy is None else 100 * accuracy
        baseline = baseline or (speed, points)
        yield (
            command[0],
            card[1] if card else f"CPU, {threads} threads",
            f"{run.seconds:.1f}",
            f"{units / run.seconds / 1e6:.4g}",
            f"{speed / 1e6:.4g}",
            f"{speed / baseline[0]:.3g}",
            loss,
            f"{points:.1f}",
            f"{points - baseline[1]:+.1f}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--dim", type=int, default=100)
    parser.add_argument("--epochs", type=int, help="default: each trainer's own")
    parser.add_argument("--threads", type=int, default=thread_count())
    parser.add_argument("--repeats", type=int, default=3)
    asked = parser.parse_args()
    model = ("--dim", asked.dim, *(("--epochs", asked.epochs) if asked.epochs else ()))
    with tempfile.TemporaryDirectory() as name:
        vocab, cells, output = (Path(name, file) for file in ("vocab.txt", "cells.bin", "v.safetensors"))
        measure(*WORDVEC, "vocab", asked.corpus, "-o", vocab)
        measure(*WORDVEC, "cooccur", asked.corpus, "--vocab", vocab, "-o", cells)
        commands = (
            ("train-sgns", asked.corpus, "--window", 5, "--negative", 5, *model),
            ("train-glove", cells, "--vocab", vocab, *model),
        )
        print("Speeds are millions of tokens a second for train-sgns, and of cells for train-glove.")
        print_table(
            HEADER, (row for one in commands for row in compare(one, output, asked.threads, asked.repeats))
        )


if __name__ == "__main__":
    main()
