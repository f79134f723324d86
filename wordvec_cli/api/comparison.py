"""Find the words that two corpora use differently."""

from wordvec_cli.compare.comparison import Comparison
from wordvec_cli.compare.pipeline import compare
from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.options.compare import CompareOptions
from wordvec_cli.core.options.run import RunOptions
from wordvec_cli.core.options.text import TextOptions
from wordvec_cli.figures.drawing import check_figure
from wordvec_cli.formats.lists import ListSource
from wordvec_cli.streams import PathLike, check_one_standard_input, check_output
from wordvec_cli.text.sources import Corpus, find_sources


def compare_corpora(
    corpus_a: Corpus,
    corpus_b: Corpus,
    *,
    words: ListSource | None = None,
    plot: PathLike | None = None,
    plot_word: str | None = None,
    options: CompareOptions | None = None,
    text: TextOptions | None = None,
    run: RunOptions | None = None,
) -> Comparison:
    """Test each word that both corpora have often enough, or only `words`, for a change in its use.

    `plot` names a file for a picture of `plot_word`, by default the most changed.
    """
    options, run = CompareOptions.given(options), RunOptions.given(run)
    text, corpora = TextOptions.given(text).resolved(), [find_sources(corpus_a), find_sources(corpus_b)]
    check_one_standard_input(*corpora[0].files, *corpora[1].files, words, *text.files)
    if plot is not None:
        check_output(plot, inputs=[*corpora[0].given, *corpora[1].given, words, *text.files])
        check_figure(plot)
    elif plot_word is not None:
        raise OptionError("--plot-word needs --plot FILE")
    comparison, plot_word = compare(corpora, words, plot_word, options, text, run)
    if plot is not None:
        comparison.plot(plot_word, plot)
    return comparison
