"""Moved to `formats.vocabulary`."""

from wordvec_cli.formats.vocabulary import read_listed_words, without_counts
from wordvec_cli.streams import PathLike


def read_chosen_words(path: PathLike) -> list[str]:
    return without_counts(read_listed_words(path), lambda word: False)
