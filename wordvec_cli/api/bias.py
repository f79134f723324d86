"""Measuring the bias in vectors, and what debiasing left of it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.analysis.alignment import fit_rotation, rotated
from wordvec_cli.api.bias_lists import (
    built_in_scores,
    in_language_of,
    listed_tests,
    read_axis_lists,
    read_own_tests,
    read_stereotypes,
    read_weat_tests,
)
from wordvec_cli.api.evaluation import evaluate_each
from wordvec_cli.api.vector_files import as_vectors, vector_inputs
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.errors import WordvecError, wrong_type
from wordvec_cli.core.options.fairness import BiasOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.report import log
from wordvec_cli.fairness.audit import Auditor
from wordvec_cli.fairness.axis import Axis, find_axis, pair_differences
from wordvec_cli.fairness.findings import BiasReport, Change, OutsideEvidence
from wordvec_cli.fairness.lexicon import some
from wordvec_cli.fairness.verdict import verdict
from wordvec_cli.figures.bias_plot import draw_bias
from wordvec_cli.figures.drawing import check_figure
from wordvec_cli.formats.lists import source_name
from wordvec_cli.formats.word_lists import read_scores
from wordvec_cli.streams import PathLike, check_one_standard_input, check_output, is_path

_FEWEST_ANSWERED = 20
_SAME_SPACE = 0.5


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
    options, weat = BiasOptions.given(options), listed_tests(weat)
    inputs = [*vector_inputs(vectors, after), *weat, *options.lists().values()]
    check_one_standard_input(*inputs)
    picture = None if plot is None or isinstance(plot, bool) else plot
    if picture is not None:
        if not is_path(picture):
            raise wrong_type("plot", "a file's path or True", plot)
        check_output(picture, inputs=inputs)
    if drawn := (picture is not None or plot):
        check_figure(picture)
    lists, built_in = read_axis_lists(options)
    own_tests = read_own_tests(weat)
    own_scores = None if options.scores is None else read_scores(options.scores)
    first = as_vectors(vectors, read)
    first, second = (first, None) if after is None else _aligned(first, as_vectors(after, read))
    lists, built_in = in_language_of(first, lists, built_in, options)

    with threadpool_limits(1):  # the same figures on any number of cores
        axis = find_axis(first, lists, options)
        retrained = second is not None and _is_retrained(axis, first, second)
        changed = (
            None if second is None else _rotated_onto(first, second, axis) if retrained else second.matrix
        )
        auditor = Auditor(first, changed, axis, options.seed)
        associations = auditor.weat(read_weat_tests(built_in, own_tests))
        outside = _outside_evidence(auditor, own_scores, options, built_in)
        quality = {} if second is None else _quality(first, second)
        if second is not None and not quality:
            auditor.skipped["quality"] = (
                "too few words for the built-in sets; try wordvec evaluate with others"
            )
        measured_are = "professions" if options.words is None else "listed words"
        mac, on_stereotypes = auditor.mac(read_stereotypes(built_in) if options.words is None else [])
        otherwise_over = measured_are if len(axis.measured) else "neutral words"
        report = BiasReport(
            before=first.name,
            after=None if second is None else second.name,
            direction=axis.summary,
            neutral_words=len(axis.frequent),
            measured_words=len(axis.measured),
            measured_are=measured_are,
            measured_missing=axis.unmeasured,
            leaning_words=auditor.leaning(axis.frequent, options.show),
            leaning_measured=auditor.leaning(axis.measured, options.show),
            direct_bias=auditor.direct_bias(),
            weat=associations,
            probes=auditor.run_probes(),
            quality=quality,
            skipped=auditor.skipped,
            groups=auditor.groups(options.show),
            mac=mac,
            mac_over="stereotypes" if on_stereotypes else otherwise_over,
            outside=outside,
            neighbors_kept=auditor.neighbors_kept(options.top),
            retrained=retrained,
        )
        report = replace(report, verdict=verdict(report))
        if drawn:
            vars(report)["figure"] = draw_bias(picture, report, auditor)
    return report


def _outside_evidence(
    auditor: Auditor, own_scores: dict[str, float] | None, options: BiasOptions, axis: str | None
) -> OutsideEvidence | None:
    if own_scores is None:
        return auditor.outside_evidence(built_in_scores(axis), "the crowd's scores of professions")
    evidence = auditor.outside_evidence(own_scores, source_name(options.scores, "scores"))
    if evidence is None:
        log.warning(auditor.skipped["outside"])
    return evidence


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
        return vectors.taking([vectors.index[word] for word in shared])

    return narrowed(first) if lost else first, narrowed(second)


def _is_retrained(axis: Axis, first: Vectors, second: Vectors) -> bool:
    old, new = (pair_differences(vectors.matrix, axis.pairs).ravel() for vectors in (first, second))
    return bool(old @ new < _SAME_SPACE * np.linalg.norm(old) * np.linalg.norm(new))


def _rotated_onto(first: Vectors, second: Vectors, axis: Axis) -> Floats:
    """Or else the direction would mean nothing in `second`. A rotation changes no measure but the leans."""
    log.warning(
        f"{second.name}: its pairs point elsewhere than in {first.name}, as after training anew; "
        "it is rotated onto that file to measure its leans"
    )
    anchors = np.column_stack([axis.frequent, axis.frequent])
    return rotated(second.matrix, fit_rotation(second.matrix, first.matrix, anchors, 1).rotation, 1)


def _quality(first: Vectors, second: Vectors) -> dict[str, Change[float | None]]:
    old, new = evaluate_each([first, second])
    quality: dict[str, Change[float | None]] = {}
    if (questions := old.analogies["google"]).answered >= _FEWEST_ANSWERED:
        quality["analogies"] = Change(questions.accuracy, new.analogies["google"].accuracy)
    for name, pairs in old.similarity.items():
        if pairs.answered >= _FEWEST_ANSWERED:
            quality[name] = Change(pairs.spearman, new.similarity[name].spearman)
    return quality
