"""The bar chart of docs/performance.md."""

from collections.abc import Sequence
from pathlib import Path

_OURS, _PEER = "#1f6fb2", "#b9bec4"


def draw_speeds(bars: Sequence[tuple[str, float, str, float]], title: str, path: Path) -> None:
    """Each entry is our run's name and seconds, and then its peer's."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8.5, 0.9 + 0.75 * len(bars)), layout="constrained")
    axes = figure.subplots()
    for place, (_, ours, peer, theirs) in enumerate(bars):
        labels = f"wordvec: {ours:.0f} s, {theirs / ours:.1f}x", f"{peer.split(',')[0]}: {theirs:.0f} s"
        drawn = axes.barh([place - 0.19, place + 0.19], [ours, theirs], 0.36, color=[_OURS, _PEER])
        axes.bar_label(drawn, labels, padding=4, fontsize=9)
    axes.set_yticks(range(len(bars)), [name.replace(", ", ",\n", 1) for name, *_ in bars], fontsize=9)
    axes.invert_yaxis()
    axes.set(title=title, xlabel="Seconds (shorter is better)", xlim=(0, 1.4 * max(bar[3] for bar in bars)))
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110, metadata={"Software": None} if path.suffix == ".png" else {"Date": None})
