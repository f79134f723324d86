"""The options of `bias` and `debias`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from wordvec_cli.core.messages import OptionError, wrong_type
from wordvec_cli.core.options.base import Options, option, seed_option

AXES = ("gender", "gender-ja", "race", "religion", "age")

# A file, or from Python the words themselves.
ListOption = str | os.PathLike[str] | Iterable[Any] | None


# The options that only some methods take.
METHOD_OPTIONS = {
    "equalize": ("hard", "transport"),
    "penalty": ("soft",),
    "rounds": ("inlp",),
    "shrinkage": ("transport",),
}


def _entries(name: str, value: Any) -> Any:
    """Accept a list's entries unchecked. Options can be reused, so a generator is copied to a tuple."""
    if isinstance(value, bytes) or not isinstance(value, Iterable):
        raise wrong_type(name, "a file's path, or its entries in a list or a mapping", value)
    return tuple(value) if isinstance(value, Iterator) and not hasattr(value, "read") else value


def _list_option(help: str, shown_default: str | None = None) -> Any:
    return option(None, help, metavar="FILE", shown_default=shown_default, from_collection=_entries)


class AxisOptions(Options):
    axis: str | Sequence[str] | None = option(
        None,
        "The built-in word lists to use; repeat it for several axes. All are English but gender-ja, which is "
        "model-labelled. Your own pairs, groups, tests and scores go with the first.",
        choices=AXES,
        repeatable=True,
        shown_default="gender, or gender-ja for Japanese vectors",
    )
    pairs: ListOption = _list_option(
        "Pairs that define the axis, one a line, the clearest first. Column 1 is the positive side.",
        "the axis's",
    )
    groups: ListOption = _list_option(
        "In place of --pairs, a table: its header names two or more groups, and each row has matching words.",
    )
    keep: ListOption = _list_option("More words to leave unchanged, such as 'queen', one a line.")
    words: ListOption = _list_option("Words to measure, one a line.", "the axis's professions")
    direction: Literal["pca", "mean"] = option(
        "pca", "Take the first principal component of the pairs' differences, or their mean."
    )
    top: int = option(
        50_000,
        "Learn from and probe the first N words, which are the most frequent in most files; 0 takes all.",
        minimum=0,
    )
    seed: int = seed_option("Seed for the samples of words, and for the topics of transport.")

    def _check_mix(self) -> None:
        axes = tuple(dict.fromkeys(self.axes))
        vars(self)["axis"] = axes[0] if len(axes) == 1 else axes or None
        if self.pairs is not None and self.groups is not None:
            raise OptionError("--pairs and --groups both define the axis; give one of them")

    @property
    def axes(self) -> Sequence[str]:
        return [self.axis] if isinstance(self.axis, str) else self.axis or ()

    def lists(self) -> dict[str, Any]:
        """The lists that were given, by their options' names."""
        names = (spec.name for spec in self.specs() if spec.metavar == "FILE")
        return {name: value for name in names if (value := getattr(self, name)) is not None}


class DebiasOptions(AxisOptions):
    method: Literal["hard", "soft", "inlp", "leace", "transport"] = option(
        "hard",
        "hard removes each word's projection on the direction, and soft shrinks it. inlp and leace also hide "
        "the bias from linear classifiers, and transport from non-linear ones too.",
    )
    equalize: ListOption = _list_option(
        "hard, transport: pairs, or a table like --groups, to set at equal distances from every neutral "
        "word, beside the axis's own.",
        "the axis's, or else --pairs",
    )
    components: int | None = option(
        None, "Principal components to remove.", minimum=1, shown_default="one fewer than the groups"
    )
    keep_norms: bool = option(False, "Give each vector its old length back, in place of length 1.")
    penalty: float = option(
        0.2, "soft: the weight of the bias against the inner products.", above=0, maximum=1000
    )
    rounds: int = option(35, "inlp: the most dimensions to remove by classifiers.", minimum=1)
    shrinkage: float = option(
        0.5,
        "transport: leave differences in spread up to this multiple of sampling noise. "
        "More keeps more of the meaning, and of the bias.",
        minimum=0,
    )

    def _check_mix(self) -> None:
        super()._check_mix()
        if (self.components or 1) > 1 and self.direction == "mean":
            raise OptionError(
                "--direction mean gives one component, or one fewer than the groups; drop --components"
            )
        for name, methods in METHOD_OPTIONS.items():
            value, default = getattr(self, name), getattr(DebiasOptions, name)
            if self.method not in methods and (value is not None if default is None else value != default):
                raise OptionError(f"--{name} applies only to --method {' or '.join(methods)}")


class BiasOptions(AxisOptions):
    scores: ListOption = _list_option(
        "A word and a number a line, from outside the vectors, such as census shares: reports how well the "
        "vectors predict them.",
        "for gender, a crowd's scores of professions",
    )
    show: int = option(10, "Most leaning and nearest words to list for each group.", minimum=0)
