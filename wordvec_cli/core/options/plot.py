"""What a picture of words shows, and how."""

from dataclasses import dataclass
from typing import Literal

from wordvec_cli.core.options.base import Options, option

MAX_PLOTTED = 1_000


@dataclass(frozen=True, kw_only=True)
class PlotOptions(Options):
    count: int = option(8, "Neighbours to add for each WORD.", minimum=0, maximum=MAX_PLOTTED, flag="-n")
    projection: Literal["pca", "tsne"] = option(
        "pca", "PCA keeps parallel arrows parallel; t-SNE spreads out many groups of neighbours."
    )
    title: str | None = option(None, "A title above the picture.", metavar="TEXT")
    format: Literal["png", "svg"] | None = option(
        None, "The picture's format.", shown_default="svg for FILE.svg, otherwise png"
    )
