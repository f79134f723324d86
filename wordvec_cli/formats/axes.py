"""The built-in axes of bias: a folder of lists for each, in resources/bias."""

from pathlib import Path

from wordvec_cli.formats.word_lists import read_pairs

BUILT_IN = Path(__file__).parents[1] / "resources" / "bias"


def list_of(axis: str | None, name: str) -> Path | None:
    """The axis's list of that name, if it has one."""
    path = BUILT_IN / f"{axis}/{name}.txt"
    return path if axis and path.exists() else None


def swap_pairs(axis: str) -> list[tuple[str, str]]:
    """The words and then the first names to exchange in running text. A word goes by its first pair."""
    paths = (list_of(axis, "swap") or list_of(axis, "equalize"), list_of(axis, "names"))
    return [pair for path in paths if path for pair in read_pairs(path)]
