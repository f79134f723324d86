"""Pictures of words."""

from collections.abc import Sequence

from wordvec_cli.analysis.layout import project
from wordvec_cli.analysis.search import listed
from wordvec_cli.api.queries import searcher
from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.plot import MAX_PLOTTED, PlotOptions
from wordvec_cli.core.options.queries import QueryOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.figures.drawing import check_figure
from wordvec_cli.figures.word_map import Mark, write_word_map
from wordvec_cli.streams import PathLike


def plot_words(
    vectors: Vectors | PathLike,
    words: str | Sequence[str],
    output: PathLike,
    *,
    pairs: Sequence[tuple[str, str]] = (),
    options: PlotOptions | None = None,
    read: ReadOptions | None = None,
) -> dict[str, tuple[float, float]]:
    """Draw `words` with their neighbours, and an arrow for each of `pairs`. Returns the words' points."""
    options = PlotOptions.given(options)
    chosen = list(dict.fromkeys(listed(words)))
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
    for group, word in enumerate(chosen if options.count else ()):
        for near, _ in search.neighbors(word):
            if search.vectors[near].any():
                marks.setdefault(near, Mark(near, group, False))

    points, captions = project(search.unit_vectors(list(marks)), options.projection)
    places = {word: place for place, word in enumerate(marks)}
    arrows = [(places[tail], places[head]) for tail, head in dict.fromkeys(map(tuple, pairs))]
    write_word_map(output, list(marks.values()), points, arrows, captions, options)
    return {word: (float(x), float(y)) for word, (x, y) in zip(marks, points, strict=True)}
