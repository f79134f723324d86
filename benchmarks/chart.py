"""The table and the bar chart of docs/performance.md, from what `benchmarks.training --save` kept.

python -m benchmarks.chart RESULTS PICTURE
"""

import argparse
from pathlib import Path

from benchmarks.measure import print_table
from benchmarks.results import HEADER, OURS, Result, load

_OURS, _PEER = "#1f6fb2", "#b9bec4"


def draw_speeds(tasks: dict[str, dict[str, Result]], path: Path) -> None:
    """A panel for each task that we and another tool ran, on a scale of its own."""
    from matplotlib.figure import Figure

    compared = {task: tools for task, tools in tasks.items() if OURS in tools and len(tools) > 1}
    settings = {result.setting for tools in compared.values() for result in tools.values()}
    if len(settings) != 1:
        raise SystemExit(f"the chart needs wordvec and another tool in one setting, not {sorted(settings)}")
    bars = [len(tools) for tools in compared.values()]
    figure = Figure(figsize=(8.5, 0.5 + 0.36 * len(bars) + 0.25 * sum(bars)), layout="constrained")
    panels = figure.subplots(len(bars), squeeze=False, height_ratios=bars)[:, 0]
    for axes, (task, tools) in zip(panels, compared.items(), strict=True):
        results, ours = sorted(tools.values(), key=lambda result: result.seconds), tools[OURS]
        colours = [_OURS if result is ours else _PEER for result in results]
        drawn = axes.barh([one.tool for one in results], [one.seconds for one in results], color=colours)
        labels = [
            f"{one.seconds:,.1f} s" + ("" if one is ours else f", {one.seconds / ours.seconds:.1f}x as long")
            for one in results
        ]
        axes.bar_label(drawn, labels, padding=4, fontsize=9)
        axes.set_title(task, loc="left", fontsize=10, fontweight="bold")
        axes.set(xlim=(0, 1.35 * results[-1].seconds), ylim=(len(results) - 0.5, -0.5), xticks=[])
        axes.tick_params(length=0, labelsize=9)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.suptitle(f"Whole processes on {settings.pop()} (shorter is better)")
    figure.savefig(path, dpi=110, metadata={"Software": None} if path.suffix == ".png" else {"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path, help="PNG or SVG")
    asked = parser.parse_args()
    tasks = load(asked.results)
    print_table(HEADER, (one.cells(tools.get(OURS)) for tools in tasks.values() for one in tools.values()))
    draw_speeds(tasks, asked.picture)


if __name__ == "__main__":
    main()
