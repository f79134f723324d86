"""How a bias is defined, removed and measured."""

import os
from dataclasses import dataclass
from typing import Literal, NamedTuple

from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.base import Options, option

AXES = ("gender", "gender-ja", "race", "religion", "age")


class DebiasMethod(NamedTuple):
    function: str  # in `fairness`: it takes the unit rows, the axis and the options, and changes the rows
    summary: str
    own_option: str | None = None
    learns: bool = True  # from the neutral words, so it needs enough of them


METHODS = {
    "hard": DebiasMethod("linear.project_out", "removes the projection and equalizes", "equalize", False),
    "soft": DebiasMethod("linear.soften", "shrinks the projection", "penalty"),
    "inlp": DebiasMethod("linear.project_nullspaces", "defeats linear probes one by one", "rounds"),
    "leace": DebiasMethod("linear.erase", "defeats them all at once"),
    "transport": DebiasMethod("transport.transport", "defeats non-linear ones too", "shrinkage"),
}


@dataclass(frozen=True, kw_only=True)
class AxisOptions(Options):
    axis: Literal["gender", "gender-ja"] | None = option(
        None,
        "Built-in lists: gender is English, by Bolukbasi et al.; gender-ja is Japanese and model-labelled. "
        "With --pairs, an axis's other lists apply only if it is named or holds every word of the pairs.",
        shown_default="gender",
    )
    pairs: str | None = option(
        None,
        "Pairs that define the axis, one a line, the clearest first. Column 1 is the positive side.",
        metavar="FILE",
        shown_default="the axis's",
    )
    keep: str | None = option(
        None, "Words that belong on the axis, one a line, beside the axis's own.", metavar="FILE"
    )
    words: str | None = option(
        None, "Words to measure, one a line.", metavar="FILE", shown_default="the axis's professions"
    )
    direction: Literal["pca", "mean"] = option(
        "pca", "Take the first principal component of the pairs' differences, or their mean."
    )
    top: int = option(
        50_000,
        "Learn from and probe the first N words, which are the most frequent in most files; 0 takes all.",
        minimum=0,
    )
    seed: int = option(1, "Seed for the samples of words.", minimum=0, maximum=2**32 - 1)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, os.PathLike):
                object.__setattr__(self, name, os.fspath(value))
        super().__post_init__()


@dataclass(frozen=True, kw_only=True)
class DebiasOptions(AxisOptions):
    method: str = option(
        "hard", "; ".join(f"{name} {one.summary}" for name, one in METHODS.items()) + ".", choices=(*METHODS,)
    )
    equalize: str | None = option(
        None,
        "hard: pairs to set at equal distances from every neutral word, beside the axis's own.",
        metavar="FILE",
        shown_default="the axis's, or else --pairs",
    )
    components: int = option(1, "Principal components to remove.", minimum=1)
    keep_norms: bool = option(False, "Give each vector its old length back, in place of length 1.")
    penalty: float = option(
        0.2, "soft: the weight of the bias against the inner products.", above=0, maximum=1000
    )
    rounds: int = option(35, "inlp: the most dimensions to remove by classifiers.", minimum=1)
    shrinkage: float = option(
        0.7,
        "transport: leave differences in spread up to this multiple of sampling noise. "
        "More keeps more of the meaning, and of the bias.",
        minimum=0,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.components > 1 and self.direction == "mean":
            raise OptionError("--direction mean gives one component; drop it or --components")
        for method, (_, _, name, _) in METHODS.items():
            if name and self.method != method and getattr(self, name) != getattr(DebiasOptions, name):
                raise OptionError(f"--{name} applies only to --method {method}")


@dataclass(frozen=True, kw_only=True)
class BiasOptions(AxisOptions):
    show: int = option(10, "Most leaning words to list on each side.", minimum=0)
