"""What each way of debiasing removes and costs, judged by scores that no method reads.

python -m benchmarks.bias --googlenews SUBSET.bin --trained PLAIN.bin SWAPPED.bin --census SHARES.csv
"""

import argparse
import csv
import json
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import WORDVEC, measure, print_table
from wordvec_cli import api
from wordvec_cli.api.vectors import Vectors, load_vectors, save_vectors
from wordvec_cli.core.arrays import unit_rows
from wordvec_cli.fairness.audit import Auditor
from wordvec_cli.fairness.axis import Axis, Lexicon, poles_of
from wordvec_cli.fairness.measures import Probes, Scores
from wordvec_cli.fairness.removal import METHODS
from wordvec_cli.fairness.rows import cosines
from wordvec_cli.formats.axes import built_in_scores, read_axis_lists, read_weat_tests
from wordvec_cli.text.query_words import vector_index

RUNS: dict[str, dict[str, Any]] = {
    **{method: {"method": method} for method in METHODS},
    "transport --components 3": {"method": "transport", "components": 3},
}
SWAP = "--swap gender"
COLUMNS = {
    "Census r": "z.2f",
    "Clustering": ".0%",
    "Linear": ".0%",
    "RBF": ".0%",
    "Other pair": ".0%",
    "Neighbours": ".2f",
    "math": "z.2f",
    "WordSim-353": ".3f",
    "MEN": ".3f",
    "Analogies": ".1%",
}
PUBLISHED_WEAT = {"career": 1.89, "math": 0.97, "science": 1.24}
SCALE = (400_000, 300)

Figures = dict[str, Any]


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


def census_shares(path: Path) -> dict[str, float]:
    """Women's share of each occupation in 2015, from Garg et al.'s table."""
    rows = csv.DictReader(path.read_text().splitlines())
    return {row["Occupation"]: float(row["Female"]) for row in rows if row["Census year"] == "2015"}


def auditor_of(original: Vectors, changed: Vectors, top: int = 50_000) -> Auditor:
    """It labels words by the first vectors, and measures only the second."""
    options = api.BiasOptions(top=top)
    axis = Axis(Lexicon(original, vector_index(original)), read_axis_lists(options)[0], options)
    auditor = Auditor(axis, None, options)
    auditor._controls = []  # they would triple the time
    auditor.matrices = [changed.matrix]
    return auditor


def judged(original: Vectors, changed: Vectors, census: Mapping[str, float]) -> Figures:
    """The figures of `wordvec bias --after` for the second vectors alone, without the controls."""
    scores = api.evaluate(changed, analogies=["google"], similarity=["wordsim353", "men"])
    if changed.words != original.words:
        shared = [word for word in original.words if word in changed]
        original, changed = (one.taking([one.index[word] for word in shared]) for one in (original, changed))
    auditor = auditor_of(original, changed)
    probes = auditor.run_probes()
    tests = auditor.weat([test for test in read_weat_tests("gender", []) if test.of_axis])
    by_census = auditor.outside_evidence(Scores("the census", census))
    return {
        **vars(auditor.outside_evidence(built_in_scores("gender")).prediction.before),
        **({"Census r": by_census.prediction.before.r} if by_census else {}),
        "Clustering": probes.clustering.before,
        "Linear": probes.linear.before,
        "RBF": probes.rbf.before,
        "Other pair": probes.other_rbf.before,
        "Neighbours": probes.neighbors.before,
        **{test.name: test.score.before.effect_size for test in tests if test.score},
        "WordSim-353": scores.similarity["wordsim353"].spearman,
        "MEN": scores.similarity["men"].spearman,
        "Analogies": scores.analogies["google"].accuracy,
        "sections": {name: one.accuracy for name, one in scores.analogies["google"].sections.items()},
    }


def method_figures(
    path: Path, swapped: Path | None, census: Mapping[str, float], cache: Path
) -> dict[str, Figures]:
    original, found = load_vectors(path), {}
    for name in ["none", *RUNS, *([SWAP] if swapped else [])]:
        kept = cache / f"{path.name} {name}.json"
        if not kept.exists():
            source = load_vectors(swapped) if name.startswith(SWAP) else original
            if run := RUNS.get(name):
                source = api.debias(source, options=api.DebiasOptions(**run)).vectors
            kept.write_text(json.dumps(judged(original, source, census)))
        found[name] = json.loads(kept.read_text())
    return found


def method_rows(results: Mapping[str, Mapping[str, Figures]]) -> Iterator[list[str]]:
    for title, found in results.items():
        yield [f"**{title}**", *[""] * (1 + len(COLUMNS))]
        for name, figures in found.items():
            yield [
                name if name == "none" else f"`{name}`",
                "{r:z.2f} ({low:z.2f} to {high:z.2f})".format(**figures),
                *(format(figures[key], style) if key in figures else "" for key, style in COLUMNS.items()),
            ]


def transport_checks(path: Path, census: Mapping[str, float]) -> list[list[str]]:
    """Whether its figures hold with another seed, other labels, and words that were left out of its fit."""
    original, crowd = load_vectors(path), built_in_scores("gender")
    is_scored = np.array([word in crowd.by_word or word in census for word in original.words])
    fitted = int((~is_scored[:50_000]).sum())
    scored_last = original.taking(np.argsort(is_scored, kind="stable"))

    def row(name: str, vectors: Vectors, **options: int) -> list[str]:
        moved = api.debias(vectors, method="transport", **options).vectors
        changed = moved.taking([moved.index[word] for word in original.words])
        auditor, frequent = auditor_of(original, changed), auditor_of(original, changed, top=5_000)
        rows, poles = auditor.axis.frequent, poles_of(unit_rows(original[["she", "he"]]))
        by_she_he = Probes(rows, cosines(original.matrix, rows, poles), seed=1)
        found = [auditor.outside_evidence(scores) for scores in (crowd, Scores("the census", census))]
        return [
            f"{path.name}: {name}",
            *(f"{one.prediction.before.r:.2f}" if one else "" for one in found),
            *(f"{probes.rbf(changed.matrix):.0%}" for probes in (by_she_he, frequent.probes)),
            f"{api.evaluate(changed, analogies='google').analogies['google'].accuracy:.1%}",
        ]

    return [row("`--seed 2`", original, seed=2), row("scored words left out", scored_last, top=fitted)]


def draw_trade(results: Mapping[str, Mapping[str, Figures]], path: Path) -> None:
    """A row of panels for each file: the gain against each of two costs."""
    from matplotlib.figure import Figure

    names = list(dict.fromkeys(name for found in results.values() for name in found))
    colours = ["0", "#0072B2", "#56B4E9", "#009E73", "#CC79A7", "#D55E00", "#D55E00", "#E69F00"]
    styles = dict(zip(names, zip(colours, "xosD^o*P", strict=True), strict=False))
    figure = Figure(figsize=(10, 1 + 3.3 * len(results)), layout="constrained")
    grid, marks = figure.subplots(len(results), 2, squeeze=False, sharey="row"), {}
    for panels, (title, found) in zip(grid, results.items(), strict=True):
        for panel, (cost, scale) in zip(panels, (("Analogies", 100), ("WordSim-353", 1)), strict=True):
            for name, figures in found.items():
                colour, marker = styles[name]
                x = scale * (found["none"][cost] - figures[cost])
                gain, low, high = (found["none"]["r"] - figures[key] for key in ("r", "high", "low"))
                panel.vlines(x, low, high, color=colour, linewidth=1, alpha=0.3)
                (marks[name],) = panel.plot(x, gain, marker, color=colour, ms=8, mew=1.5, fillstyle="none")
            panel.axhline(0, color="0.8", linewidth=0.8, zorder=0)
            panel.set_xlabel(f"Cost: fall in {'analogies, in points' if scale > 1 else cost}")
            panel.locator_params("x", nbins=6)
            panel.spines[["top", "right"]].set_visible(False)
        panels[0].set_title(f"{title}: r is {found['none']['r']:.2f} untouched", loc="left")
        panels[0].set_ylabel("Gain: fall in the crowd's r")
    figure.get_layout_engine().set(h_pad=0.12)
    figure.legend(marks.values(), marks, loc="outside lower center", ncols=4, frameon=False)
    figure.suptitle("Higher and further left is better. Lines are the 95% intervals of r", fontsize=10)
    figure.savefig(path, dpi=100, metadata={"Software": None})


def scale_rows(folder: Path) -> Iterator[list[str]]:
    """Random vectors, with a lean that spills into a second coordinate so that `inlp` has work to do."""
    (lists,) = read_axis_lists(api.BiasOptions())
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
    parser.add_argument(
        "vectors", nargs="*", type=Path, help="English vectors; each gets its rows in the table"
    )
    parser.add_argument("--googlenews", type=Path, help="Bolukbasi et al.'s subset")
    parser.add_argument("--trained", nargs=2, type=Path, help=f"our vectors, without and with {SWAP}")
    parser.add_argument("--census", type=Path, help="Garg et al.'s occupation_percentages_gender_occ1950.csv")
    parser.add_argument("--checks", action="store_true", help="put harder tests to transport")
    parser.add_argument("--published", action="store_true", help="check the subset against published figures")
    parser.add_argument("--chart", type=Path, help="draw each method's gain against its cost, as PNG")
    parser.add_argument("--cache", type=Path, help="a folder that keeps each row, for a run to go on from")
    parser.add_argument("--scale", action="store_true", help="time and memory on 400,000 x 300 vectors")
    arguments = parser.parse_args()
    files = {
        "The GoogleNews subset": (arguments.googlenews, None),
        "Our skip-gram": arguments.trained or (None, None),
        **{path.name: (path, None) for path in arguments.vectors},
    }
    census = census_shares(arguments.census) if arguments.census else {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        results = {
            title: method_figures(path, swapped, census, arguments.cache or folder)
            for title, (path, swapped) in files.items()
            if path
        }
        if results:
            print_table(["Method", "Crowd r", *COLUMNS], method_rows(results))
        for found in results.values():
            before, after = found["none"]["sections"], found["transport"]["sections"]
            sections = ([name, f"{old:.0%}", f"{after[name]:.0%}"] for name, old in before.items() if old)
            print_table(["Analogies", "none", "`transport`"], sections)
        if arguments.checks:
            header = ["Run", "Crowd r", "Census r", "RBF, she - he", "RBF, first 5,000 words", "Analogies"]
            print_table(
                header, (row for path, _ in files.values() if path for row in transport_checks(path, census))
            )
        if arguments.published and arguments.googlenews:
            published_figures(arguments.googlenews, folder)
        if arguments.chart:
            draw_trade(results, arguments.chart)
        if arguments.scale:
            header = ["Method", "Seconds", "Times `convert`", "Peak MB", "Times the matrix"]
            print_table(header, scale_rows(folder))


if __name__ == "__main__":
    main()
