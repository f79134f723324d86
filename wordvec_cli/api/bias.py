"""Measure a bias in vectors, and remove it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from threadpoolctl import threadpool_limits

from wordvec_cli.api.evaluation import evaluate_each
from wordvec_cli.api.vectors import Vectors, as_vectors, check_vector_output, vector_inputs
from wordvec_cli.core.messages import wrong_type
from wordvec_cli.core.options.fairness import BiasOptions, DebiasOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.fairness.audit import find_auditors, with_shared_words
from wordvec_cli.fairness.axis import Axis, Lexicon
from wordvec_cli.fairness.findings import BiasReport
from wordvec_cli.fairness.removal import Removal, remove_bias
from wordvec_cli.figures.bias_report import draw_bias, report_page, write_report
from wordvec_cli.figures.drawing import check_figure
from wordvec_cli.figures.page import command_line, file_digest, write_page
from wordvec_cli.formats import axes
from wordvec_cli.formats.tables import table_format
from wordvec_cli.streams import PathLike, check_files, check_one_standard_input, is_path
from wordvec_cli.text.query_words import vector_index


def measure_bias(
    vectors: Vectors | PathLike,
    after: Vectors | PathLike | None = None,
    *,
    output: PathLike | None = None,
    format: Literal["tsv", "csv", "json", "html"] | None = None,
    weat: PathLike | Iterable[Any] = (),
    plot: PathLike | bool | None = None,
    options: BiasOptions = BiasOptions(),
    read: ReadOptions = ReadOptions(),
) -> BiasReport:
    """Measure a bias, by default gender bias, and compare with the debiased vectors `after`.

    The direction and the labels always come from `vectors`. `weat` adds tests: built-in names, files, or
    mappings of four sets. `plot` is a PNG or SVG file to draw, or True to draw only the result's `.figure`.
    `output` gets the report, in the `format` that its suffix names. In a notebook the result shows as a page.
    """
    weat = axes.listed_tests(weat)
    inputs = [*vector_inputs(vectors, after), *weat, *options.lists().values()]
    picture = None if plot is None or isinstance(plot, bool) else plot
    if picture is not None and not is_path(picture):
        raise wrong_type("plot", "a file's path or True", plot)
    check_files(inputs, {"-o": output, "--plot": picture})
    kind = table_format(output, format, "html")
    if drawn := (picture is not None or plot):
        check_figure(picture)
    lists, tests = axes.read_axis_lists(options), axes.read_own_tests(weat)
    scores = axes.read_outside_scores(options.scores)
    first: WordVectors = as_vectors(vectors, read)
    first, second = (first, None) if after is None else with_shared_words(first, as_vectors(after, read))
    lists = axes.in_language_of(first, lists, options)

    with threadpool_limits(1):  # the same figures on any number of cores
        auditors = find_auditors(Lexicon(first, vector_index(first)), second, lists, options)
        evaluations = [] if second is None else evaluate_each([Vectors.of(first), Vectors.of(second)])
        reports = []
        for auditor in auditors:
            axis = auditor.axis.lists.built_in
            all_tests, outside = axes.read_weat_tests(axis, tests), scores or axes.built_in_scores(axis)
            reports.append(auditor.report(all_tests, outside, evaluations))
            tests, scores = [], None  # the user's go with the first axis
        report = replace(reports[0], other_axes=reports[1:])
        if drawn:
            vars(report)["figure"] = draw_bias(picture, reports, auditors)
        if kind == "html" or output is None:
            flags = [] if after is None else ["--after", after]
            flags += [part for test in weat for part in ("--weat", test)]
            command = command_line("bias", vectors, *flags, options, read, "-o", "bias.html")
            digests: dict[str, str | None] = {one.name: None for one in (first, second) if one}
            digests |= {str(path): digest for path in inputs if (digest := file_digest(path))}
            vars(report)["page"] = page = report_page(report, auditors, command, digests)
    if output is not None:
        write_page(output, page) if kind == "html" else write_report(report, output, kind)
    return report


@dataclass(frozen=True, kw_only=True)
class Debiased(Removal):
    """The new vectors, and what was done to make them."""

    vectors: Vectors


def debias(
    vectors: Vectors | PathLike,
    output: PathLike | None = None,
    *,
    options: DebiasOptions = DebiasOptions(),
    read: ReadOptions = ReadOptions(),
    write: WriteOptions = WriteOptions(),
) -> Debiased:
    """Remove a bias, by default gender bias, and write the result to `output` if that is given.

    The words keep their order, and `vectors` is not changed. The new vectors are the result's `.vectors`.
    Several axes, as in `axis=["gender", "race"]`, are removed together.
    """
    check_one_standard_input(vectors, *options.lists().values())
    if output is not None:
        check_vector_output(output, write, inputs=options.lists().values(), source=vectors)
    lists = axes.read_axis_lists(options, options.equalize)
    vectors = as_vectors(vectors, read)
    lexicon, lists = Lexicon(vectors, vector_index(vectors)), axes.in_language_of(vectors, lists, options)
    with threadpool_limits(1):  # how BLAS splits a sum among threads would show in the last digits
        found = [Axis(lexicon, one, options, options.components) for one in lists]
        changed, removal = remove_bias(found, options)
    del vectors, lexicon, found  # the writer may use their memory
    result = Debiased(vectors=Vectors.of(changed), **vars(removal))
    if output is not None:
        result.vectors.save(output, write)
    return result
