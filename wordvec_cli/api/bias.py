"""Measuring the bias in vectors, and what debiasing left of it."""

from collections.abc import Iterable
from typing import Any

from threadpoolctl import threadpool_limits

from wordvec_cli.api.evaluation import evaluate_each
from wordvec_cli.api.vector_files import as_vectors, vector_inputs
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.errors import wrong_type
from wordvec_cli.core.options.fairness import BiasOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.fairness.audit import Auditor
from wordvec_cli.fairness.axis import find_axis
from wordvec_cli.fairness.before_after import with_shared_words
from wordvec_cli.fairness.findings import BiasReport
from wordvec_cli.fairness.lexicon import Lexicon
from wordvec_cli.figures.bias_plot import draw_bias
from wordvec_cli.figures.drawing import check_figure
from wordvec_cli.formats import axes
from wordvec_cli.streams import PathLike, check_one_standard_input, check_output, is_path
from wordvec_cli.text.query_words import vector_index


def measure_bias(
    vectors: Vectors | PathLike,
    after: Vectors | PathLike | None = None,
    *,
    weat: PathLike | Iterable[Any] = (),
    plot: PathLike | bool | None = None,
    options: BiasOptions | None = None,
    read: ReadOptions | None = None,
) -> BiasReport:
    """Measure a bias, by default gender bias, and compare with the debiased vectors `after`.

    The direction and the labels always come from `vectors`. `weat` adds tests: built-in names, files, or
    mappings of four sets. `plot` is a PNG or SVG file to draw, or True to draw only the result's `.figure`.
    """
    options, weat = BiasOptions.given(options), axes.listed_tests(weat)
    inputs = [*vector_inputs(vectors, after), *weat, *options.lists().values()]
    check_one_standard_input(*inputs)
    picture = None if plot is None or isinstance(plot, bool) else plot
    if picture is not None:
        if not is_path(picture):
            raise wrong_type("plot", "a file's path or True", plot)
        check_output(picture, inputs=inputs)
    if drawn := (picture is not None or plot):
        check_figure(picture)
    lists, tests = axes.read_axis_lists(options), axes.read_own_tests(weat)
    scores = axes.read_outside_scores(options.scores)
    first, second = with_shared_words(
        as_vectors(vectors, read), None if after is None else as_vectors(after, read)
    )
    lists = axes.in_language_of(first, lists, options)

    with threadpool_limits(1):  # the same figures on any number of cores
        auditor = Auditor(find_axis(Lexicon(first, vector_index(first)), lists, options), second, options)
        report = auditor.report(
            axes.read_weat_tests(lists.built_in, tests),
            scores or axes.built_in_scores(lists.built_in),
            [] if second is None else evaluate_each([Vectors.of(first), Vectors.of(second)]),
        )
        if drawn:
            vars(report)["figure"] = draw_bias(picture, report, auditor)
    return report
