"""Measuring the bias in vectors, and what debiasing left of it."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.api.bias_lists import check_one_standard_input, read_axis_lists, read_weat_tests
from wordvec_cli.api.evaluation import evaluate_each
from wordvec_cli.api.vector_files import as_vectors
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.fairness import BiasOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.report import log
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.fairness.audit import Auditor, BiasReport, Change
from wordvec_cli.fairness.axis import Axis, find_axis, pair_differences
from wordvec_cli.fairness.lexicon import some
from wordvec_cli.fairness.verdict import verdict
from wordvec_cli.figures.bias_plot import write_bias_plot
from wordvec_cli.figures.drawing import check_figure
from wordvec_cli.streams import PathLike

_FEWEST_ANSWERED = 20
_SAME_SPACE = 0.5


def measure_bias(
    vectors: Vectors | PathLike,
    after: Vectors | PathLike | None = None,
    *,
    weat: Sequence[PathLike] = (),
    plot: PathLike | None = None,
    options: BiasOptions | None = None,
    read: ReadOptions | None = None,
) -> BiasReport:
    """Measure a bias, by default English gender bias, and compare with the debiased vectors `after`.

    The direction and the labels always come from `vectors`. `weat` names files of further tests, and `plot`
    a PNG or SVG file to draw.
    """
    options = BiasOptions.given(options)
    weat = [weat] if isinstance(weat, str | os.PathLike) else weat
    check_one_standard_input(options, vectors, after, *weat)
    if plot is not None:
        check_figure(plot)
    lists, built_in = read_axis_lists(options)
    tests = read_weat_tests(built_in, weat)
    first = as_vectors(vectors, read)
    first, second = (first, None) if after is None else _aligned(first, as_vectors(after, read))

    with threadpool_limits(1):  # the same figures on any number of cores
        axis = find_axis(first, lists, options)
        if second is not None:
            _check_same_space(axis, first, second)
        auditor = Auditor(first, None if second is None else second.matrix, axis, options.seed)
        direct_bias, associations, probes = auditor.direct_bias(), auditor.weat(tests), auditor.run_probes()
        quality = {} if second is None else _quality(first, second)
        if second is not None and not quality:
            auditor.skipped["quality"] = (
                "too few words for the built-in sets; try wordvec evaluate with others"
            )
        report = BiasReport(
            before=first.name,
            after=None if second is None else second.name,
            direction=axis.summary,
            neutral_words=len(axis.frequent),
            measured_words=len(axis.measured),
            measured_are="professions" if options.words is None else "listed words",
            measured_missing=axis.unmeasured,
            leaning_words=auditor.leaning(axis.frequent, options.show),
            leaning_measured=auditor.leaning(axis.measured, options.show),
            direct_bias=direct_bias,
            weat=associations,
            probes=probes,
            quality=quality,
            skipped=auditor.skipped,
            verdict=verdict(second is not None, direct_bias, probes, associations, quality),
        )
        if plot is not None:
            write_bias_plot(plot, report, auditor)
    return report


def _aligned(first: Vectors, second: Vectors) -> tuple[Vectors, Vectors]:
    """Both with the words that they share, in the order of the first."""
    remedy = "--after takes the same vectors, debiased"
    if first.dim != second.dim:
        raise WordvecError(
            f"{second.name} has {second.dim} dimensions and {first.name} {first.dim}; {remedy}"
        )
    if first.words == second.words:
        return first, second
    shared = [word for word in first.words if word in second]
    if not shared:
        raise WordvecError(f"{second.name} shares no word with {first.name}; {remedy}")
    if lost := [word for word in first.words if word not in second]:
        log.warning(
            f"{second.name}: lacks {len(lost):,} words of {first.name}, left out of both: {some(lost)}"
        )

    def narrowed(vectors: Vectors) -> Vectors:
        return replace(vectors, words=shared, matrix=vectors.matrix[[vectors.index[word] for word in shared]])

    return narrowed(first) if lost else first, narrowed(second)


def _check_same_space(axis: Axis, first: Vectors, second: Vectors) -> None:
    old, new = (pair_differences(vectors.matrix, axis.pairs).ravel() for vectors in (first, second))
    if old @ new < _SAME_SPACE * np.linalg.norm(old) * np.linalg.norm(new):
        log.warning(
            f"{second.name}: its pairs point elsewhere than in {first.name}, as after training anew; "
            "the probes and WEAT still hold, but its leans and DirectBias mean nothing"
        )


def _quality(first: Vectors, second: Vectors) -> dict[str, Change[float | None]]:
    old, new = evaluate_each([first, second])
    quality: dict[str, Change[float | None]] = {}
    if (questions := old.analogies["google"]).answered >= _FEWEST_ANSWERED:
        quality["analogies"] = Change(questions.accuracy, new.analogies["google"].accuracy)
    for name, pairs in old.similarity.items():
        if pairs.answered >= _FEWEST_ANSWERED:
            quality[name] = Change(pairs.spearman, new.similarity[name].spearman)
    return quality
