"""What each debiasing method removes and costs, with the probes run on the file that it wrote.

python -m benchmarks.bias --googlenews SUBSET.bin glove.6B.50d.txt.bz2 ours.bin --scale
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import WORDVEC, measure, print_table
from wordvec_cli.analysis.geometry import unit_rows
from wordvec_cli.api.bias_lists import read_axis_lists
from wordvec_cli.api.vector_files import load_vectors, save_vectors
from wordvec_cli.core.options.fairness import AxisOptions
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.fairness.axis import find_axis
from wordvec_cli.fairness.probes import Probes
from wordvec_cli.fairness.rows import cosines

METHODS = ("hard", "soft", "inlp", "leace", "transport")
VARIANTS = ("transport --shrinkage 1", "transport --components 10")
PUBLISHED_WEAT = {"career": 1.89, "math": 0.97, "science": 1.24}
PROBES = ("clustering", "linear", "rbf")
SCALE = (400_000, 300)


def pair_file(folder: Path, pair: str) -> Path:
    path = folder / f"{pair.replace(' ', '-')}.txt"
    path.write_text(pair)
    return path


def report(*arguments: object) -> dict[str, Any]:
    run = measure(*WORDVEC, "bias", *arguments, "--json")
    return {**json.loads(run.out), "seconds": run.seconds}


def published_figures(path: Path, folder: Path) -> None:
    debiased = folder / "hard.bin"
    measure(*WORDVEC, "debias", path, "-o", debiased)
    found = report(path, "--after", debiased)
    tests = {test["name"]: test for test in found["weat"]}

    def weat_row(name: str, published: float) -> list[object]:
        score, missing = tests[name]["score"], tests[name]["missing"]
        measured = f"{score['before']['effect_size']:.2f}" if score else "skipped"
        return [name, published, measured, ", ".join(missing) or "none"]

    print_table(
        ["WEAT", "Published effect size", "Measured", "Words that the file lacks"],
        (weat_row(*test) for test in PUBLISHED_WEAT.items()),
    )

    def babysitting(file: Path) -> str:
        vectors = load_vectors(file)
        job, *others = (unit_rows(vectors[word]) for word in ("babysitting", "grandmother", "grandfather"))
        return " / ".join(f"{job @ other:.4f}" for other in others)

    answer = measure(*WORDVEC, "analogy", path, "man", "king", "woman", "-n", 1).out.split()
    print_table(
        ["Check", "Before", "After hard"],
        [
            ["man : king :: woman", " ".join(answer), ""],
            ["DirectBias, neutral professions", *(f"{value:.4f}" for value in found["direct_bias"].values())],
            ["babysitting to grandmother / grandfather", babysitting(path), babysitting(debiased)],
            ["Seconds for `bias --after`", "", f"{found['seconds']:.0f}"],
        ],
    )


def method_rows(path: Path, folder: Path) -> Iterator[list[str]]:
    original, debiased = folder / "original.safetensors", folder / "debiased.bin"
    vectors = load_vectors(path)
    save_vectors(vectors, original)
    # No method is told of these labels, so they show how far a result carries.
    options = AxisOptions(pairs=str(pair_file(folder, "woman man")))
    axis = find_axis(vectors, read_axis_lists(options)[0], options)
    other = Probes(axis.frequent, cosines(vectors.matrix, axis.frequent, axis.direction), options.seed)

    def row(name: str, found: dict[str, Any], when: str, file: Path) -> list[str]:
        probes, quality, matrix = found["probes"], found["quality"], load_vectors(file).matrix
        return [
            name,
            *(f"{probes[probe][when]:.1%}" for probe in PROBES),
            f"{probes['neighbors'][when]:.2f}",
            *(f"{quality[name][when]:.3f}" for name in ("wordsim353", "men")),
            f"{quality['analogies'][when]:.1%}",
            f"{other.rbf(matrix):.0%}",
        ]

    for method in METHODS + VARIANTS:
        measure(*WORDVEC, "debias", original, "--method", *method.split(), "-o", debiased)
        found = report(original, "--after", debiased, "--pairs", pair_file(folder, "she he"))
        if method == METHODS[0]:
            yield row("none", found, "before", original)
        yield row(f"`{method}`", found, "after", debiased)


def scale_rows(folder: Path) -> Iterator[list[str]]:
    """Random vectors, with a lean that spills into a second coordinate so that `inlp` has work to do."""
    lists, _ = read_axis_lists(AxisOptions())
    paired = [word for pair in lists.pairs for word in pair]
    matrix = np.random.default_rng(1).standard_normal(SCALE, np.float32)
    matrix[: len(paired), 0] = [20, -20] * len(lists.pairs)
    matrix[:, 1] += matrix[:, 0]
    source = folder / "large.bin"
    save_vectors(Vectors(paired + [f"w{row}" for row in range(len(paired), len(matrix))], matrix), source)
    copy = measure(*WORDVEC, "convert", source, "-o", folder / "out.bin")
    for method in METHODS:
        run = measure(*WORDVEC, "debias", source, "--method", method, "-o", folder / "out.bin")
        yield [
            f"`{method}`",
            f"{run.seconds:.0f}",
            f"{run.seconds / copy.seconds:.1f}",
            f"{run.peak_mb:,.0f}",
            f"{run.peak_mb * 1e6 / matrix.nbytes:.2f}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("vectors", nargs="*", type=Path, help="English vectors; each gets a table of methods")
    parser.add_argument("--googlenews", type=Path, help="Bolukbasi et al.'s subset: adds published figures")
    parser.add_argument("--scale", action="store_true", help="time and memory on 400,000 x 300 vectors")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.googlenews:
            published_figures(arguments.googlenews, folder)
        for path in filter(None, [arguments.googlenews, *arguments.vectors]):
            print(f"\n{path.name}, labelled by she - he")
            probes, quality = (
                ["Clustering", "Linear", "RBF", "Neighbours"],
                ["WordSim-353", "MEN", "Analogies"],
            )
            print_table(["Method", *probes, *quality, "RBF, woman - man"], method_rows(path, folder))
        if arguments.scale:
            header = ["Method", "Seconds", "Times `convert`", "Peak MB", "Times the matrix"]
            print_table(header, scale_rows(folder))


if __name__ == "__main__":
    main()
