"""Find the words that two or more corpora use differently."""

from collections.abc import Iterable, Mapping

from wordvec_cli.compare.comparison import Comparison
from wordvec_cli.compare.eras import corpus_names
from wordvec_cli.compare.pipeline import Selection, compare, skip_values
from wordvec_cli.core.messages import OptionError, UnknownWordError, log
from wordvec_cli.core.options.compare import MAX_ERAS, CompareOptions
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.figures.drawing import check_figure
from wordvec_cli.formats.lists import ListSource
from wordvec_cli.formats.tables import table_format
from wordvec_cli.streams import PathLike, check_files
from wordvec_cli.text.sources import Corpus, find_sources

_QUOTES_ON_A_PAGE = 2


def compare_corpora(
    corpus_a: Corpus | Mapping[str, Corpus],
    corpus_b: Corpus | None = None,
    *more: Corpus,
    words: ListSource | None = None,
    skip: "ListSource | Iterable[ListSource] | None" = None,
    output: PathLike | None = None,
    format: str | None = None,
    plot: PathLike | None = None,
    plot_word: str | None = None,
    options: CompareOptions = CompareOptions(),
    text: TextOptions = TextOptions(),
    run: RunOptions = RunOptions(),
) -> Comparison:
    """Test each word that is common enough, or only `words`, for a change in its use between eras.

    Give the eras' corpora in order, or a dict of them by name, or one table and the option `by`.
    `skip` is a class of words such as "numbers", a file or list of words, or a list of those.
    `output` names a file for the table or, as `format` or its suffix says, for a page of HTML.
    `plot` names a file for a picture of `plot_word`, by default the most changed.
    """
    text, skipped = text.resolved(), skip_values(skip)
    given = [corpus_a, *([] if corpus_b is None else [corpus_b]), *more]
    named = corpus_a if isinstance(corpus_a, Mapping) and len(given) == 1 and options.by is None else {}
    count = len(named or given)
    if options.by is not None and count > 1:
        raise OptionError("--by takes the eras from one table, or one folder of tables; give only that")
    if options.by is None and not 2 <= count <= MAX_ERAS:
        raise OptionError(f"give 2 to {MAX_ERAS} corpora, not {count}, or one table and --by FIELD")
    corpora = [find_sources(corpus).read_as(text, run) for corpus in named.values() or given]
    parts = [part for sources in corpora for part in sources.given]
    check_files([*parts, words, *skipped, *text.files], {"-o": output, "--plot": plot})
    if output is None and format is not None:
        raise OptionError("--format needs an output to write")
    if (format := table_format(output, format, "html")) == "html":
        check_figure(None)
        options = CompareOptions(**{"quotes": _QUOTES_ON_A_PAGE, **options.explicit})
    if plot is not None:
        check_figure(plot)
    elif plot_word is not None:
        raise OptionError("--plot-word needs --plot FILE")
    eras = dict(zip(map(str, named or corpus_names(corpora)), corpora, strict=True))
    comparison = compare(eras, Selection(words, skipped, text), options)
    if output is not None:
        comparison.save(output, format)
    try:
        if plot is not None:
            comparison.plot(plot_word, plot)
    except UnknownWordError as error:
        if output is not None:  # the table is safe
            raise
        log.warning(f"nothing is drawn: {error.args[0]}")
    return comparison
