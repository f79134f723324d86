"""Gather an axis's lists, from the built-in ones and the user's files."""

from collections.abc import Sequence
from pathlib import Path

from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.fairness import AXES, AxisOptions
from wordvec_cli.core.report import log
from wordvec_cli.fairness.axis import AxisLists, Pair
from wordvec_cli.fairness.weat import WeatTest
from wordvec_cli.formats.word_lists import read_named_sets, read_pairs, read_words
from wordvec_cli.streams import STANDARD, PathLike, input_name

_BUILT_IN = Path(__file__).parents[1] / "resources" / "bias"


def check_one_standard_input(options: AxisOptions, *sources: object) -> None:
    if [options.pairs, options.keep, options.words, *sources].count(STANDARD) > 1:
        raise OptionError("only one input can be standard input; name files for the others")


def read_axis_lists(options: AxisOptions, equalize: PathLike | None = None) -> tuple[AxisLists, str | None]:
    """The lists, and the built-in axis that contributes to them, if one does."""
    if options.pairs is None:
        axis: str | None = options.axis or AXES[0]
        name, pairs = f"--axis {axis}", read_pairs(_BUILT_IN / f"{axis}/pairs.txt")
    else:
        name, pairs = input_name(options.pairs), read_pairs(options.pairs)
        axis = options.axis or _axis_holding(pairs)
    implied = read_pairs(_BUILT_IN / axis / "equalize.txt") if axis else []
    lists = AxisLists(
        name=name,
        pairs=pairs,
        equalize=(pairs if options.pairs is not None and equalize is None else []) + implied,
        keep=read_words(_BUILT_IN / axis / "keep.txt") if axis else (),
        words=read_words(_BUILT_IN / axis / "professions.txt") if axis else (),
        own_equalize=() if equalize is None else read_pairs(equalize),
        own_keep=() if options.keep is None else read_words(options.keep),
        own_words=() if options.words is None else read_words(options.words),
    )
    return lists, axis


def read_weat_tests(axis: str | None, own: Sequence[PathLike]) -> list[WeatTest]:
    """The user's tests, then the axis's. The English ones span several axes, so they serve any other."""
    built_in = [
        p
        for p in sorted((_BUILT_IN / "weat").glob("*.txt"))
        if p.stem.endswith("-ja") == (axis == "gender-ja")
    ]
    built_in = [p for p in built_in if not p.stem.startswith("religion")]
    return [_read_test(path, input_name(path)) for path in own] + [_read_test(p, p.stem) for p in built_in]


def _read_test(path: PathLike, name: str) -> WeatTest:
    sets = read_named_sets(path)
    if len(sets) != 4:
        raise WordvecError(
            f"{input_name(path)}: expected 4 sets, found {len(sets)}; "
            "give two lines of targets, then two lines of attributes"
        )
    return WeatTest(name, sets)


def _axis_holding(pairs: Sequence[Pair]) -> str | None:
    """Whoever gives `she he` still wants `queen` left alone; whoever gives `old young` does not."""
    words = {word.lower() for pair in pairs for word in pair}
    for axis in AXES[:2]:
        own = [word for pair in read_pairs(_BUILT_IN / axis / "pairs.txt") for word in pair]
        if words <= {word.lower() for word in own + read_words(_BUILT_IN / axis / "keep.txt")}:
            log.info(f"the pairs are all words of --axis {axis}, so its other lists apply")
            return axis
    return None
