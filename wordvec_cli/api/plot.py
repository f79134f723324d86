"""Pictures of words."""

import os

from wordvec_cli.api.queries import searcher
from wordvec_cli.api.vectors import Vectors, vector_inputs
from wordvec_cli.core.messages import OptionError
from wordvec_cli.core.options.queries import MAX_PLOTTED, PlotOptions, QueryOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.vectors import word_list
from wordvec_cli.figures.drawing import check_figure
from wordvec_cli.figures.word_map import Mark, WordMap, draw_word_map
from wordvec_cli.formats.lists import ListSource
from wordvec_cli.formats.word_lists import read_pairs, read_words
from wordvec_cli.streams import PathLike, check_files, is_path


def plot_words(
    vectors: Vectors | PathLike,
    words: str | ListSource = (),
    output: PathLike | None = None,
    *,
    pairs: ListSource = (),
    options: PlotOptions = PlotOptions(),
    read: ReadOptions = ReadOptions(),
) -> WordMap:
    """Draw `words` with their neighbours, and an arrow for each of `pairs`; save it if there is an `output`.

    A string is a word, and a `Path` a file of words. The result has the `figure`, and each word's point.
    """
    files = [words if isinstance(words, os.PathLike) else None, pairs if is_path(pairs) else None]
    check_files([*vector_inputs(vectors), *files], {"-o": output})
    is_file = isinstance(words, os.PathLike) or hasattr(words, "read")
    chosen = list(dict.fromkeys(read_words(words) if is_file else word_list(words, "words")))
    pairs = _pairs(pairs)
    # Without neighbours there are no groups for colours to tell apart.
    marks = {word: Mark(word, group if options.count else None, True) for group, word in enumerate(chosen)}
    for word in (word for pair in pairs for word in pair):
        marks.setdefault(word, Mark(word, None, False))
    most = len(marks) + len(chosen) * options.count
    if not marks:
        raise OptionError("nothing to draw; give a WORD, --pair A B or --pairs FILE")
    if most > MAX_PLOTTED:
        raise OptionError(f"a picture holds {MAX_PLOTTED:,} words, not {most:,}; give fewer, or lower -n")
    check_figure(output, options.format)

    search = searcher(vectors, options=QueryOptions(count=options.count or 1), read=read)
    search.unit_vectors(list(marks))  # names all the unknown words at once
    for group, answers in enumerate(search.neighbors_each(chosen if options.count else ())):
        for near, _ in answers:
            if search.vectors[near].any():
                marks.setdefault(near, Mark(near, group, False))

    places = {word: place for place, word in enumerate(marks)}
    arrows = [(places[tail], places[head]) for tail, head in dict.fromkeys(pairs)]
    return draw_word_map(output, list(marks.values()), search.unit_vectors(list(marks)), arrows, options)


def _pairs(pairs: ListSource) -> list[tuple[str, str]]:
    """Read pairs. Those in a Python list are taken as they are, even one that reads like a header."""
    if isinstance(pairs, list | tuple) and all(
        isinstance(pair, list | tuple) and list(map(type, pair)) == [str, str] for pair in pairs
    ):
        return [(tail, head) for tail, head in pairs]
    return read_pairs(pairs)
