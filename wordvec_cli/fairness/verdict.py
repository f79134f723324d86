"""Puts the measures of bias into one paragraph, for a reader who knows them."""

import math
from collections.abc import Sequence

from wordvec_cli.fairness.findings import BiasReport, Change, OutsideEvidence, ProbeResults, WeatResult
from wordvec_cli.fairness.lexicon import short
from wordvec_cli.fairness.summary import caveat, headline
from wordvec_cli.fairness.weat import SIGNIFICANT, WeatScore

_NEAR_CHANCE = 0.05
_GONE = 0.02
_NOTICEABLE = 0.9
_CORRELATED = 0.2


def verdict(report: BiasReport) -> str:
    if not report.direction.is_measurable:
        return f"{headline(report)}. {caveat(report)}"
    compared, probes = report.after is not None, report.probes
    clauses = [_on_projection(report.direct_bias), _on_probes(probes, compared)]
    if probes and (correlation := _latest(probes.neighbors, compared)) and correlation > _CORRELATED:
        clauses.append(f"a word's neighbours {'still ' * compared}share its lean (r = {correlation:.2f})")
    sentences = [
        headline(report),
        caveat(report).removesuffix("."),
        "; ".join(clauses),
        _on_other_labels(probes, compared),
        _on_weat([test for test in report.weat if test.of_axis], compared),
        _on_outside(report.outside, compared),
        _on_cost(report),
    ]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def _on_other_labels(probes: ProbeResults | None, compared: bool) -> str:
    if probes is None or probes.controls is None:
        return ""
    found = f"{_latest(probes.controls.rbf, compared):.0%} for control directions with no social meaning"
    if probes.other_rbf and compared:
        pair = " - ".join(map(short, probes.other_pair))
        found = f"{probes.other_rbf.after:.0%} with labels from {pair} alone, and {found}"
    return f"The RBF classifier finds {found}"


def _on_outside(outside: OutsideEvidence | None, compared: bool) -> str:
    if outside is None:
        return "With no outside scores (--scores), all this rests on labels that a method can aim at"
    before, latest = outside.prediction.before, outside.prediction.after or outside.prediction.before
    figures = f"r = {latest.r:z.2f}, 95% interval {latest.low:z.2f} to {latest.high:z.2f}"
    figures = f"{outside.source} ({figures}{f'; {before.r:z.2f} before' * compared})"
    if latest.low <= 0 <= latest.high:
        return f"Outside evidence finds no bias: the vectors do not predict {figures}"
    if latest.high < 0:  # as when the scored words were made to cancel out
        return f"Outside evidence is unclear: the vectors are reliably wrong about {figures}"
    if not compared:
        return f"Outside evidence shows a bias: the vectors predict {figures}"
    fate = "is reduced, not removed" if latest.high < before.r else "is not clearly reduced"
    return f"By outside evidence the bias {fate}: the vectors still predict {figures}"


def _on_weat(tests: Sequence[WeatResult], compared: bool) -> str:
    fates: dict[str, list[str]] = {}
    for test in tests:
        fates.setdefault(_fate(test.score, compared), []).append(test.name)
    found = "; ".join(f"{fate}: {', '.join(names)}" for fate, names in sorted(fates.items(), reverse=True))
    shared = compared and any(test.score and not test.independent for test in tests)
    return (
        found
        and f"WEAT associations {found}" + " (not independent, since the direction uses their names)" * shared
    )


def _fate(score: Change[WeatScore] | None, compared: bool) -> str:
    """What a test shows. It is never "gone": with eight words a set, a test can miss a large effect."""
    if score is None:
        return "not tested, for lack of words"
    latest, found_before = score.after or score.before, compared and score.before.p < SIGNIFICANT
    if latest.is_blind:
        return "ruled out by equalizing, which proves little"
    if latest.p < SIGNIFICANT:
        return "still present" if found_before else "present"
    if latest.is_reversed:
        return "reversed"
    return "no longer significant" if found_before else "not significant"


def _on_cost(report: BiasReport) -> str:
    moves = [
        f"{name} by {100 * (score.after - score.before):+z.1f} points"
        if name == "analogies"
        else f"{name} by {score.after - score.before:+z.3f}"
        for name, score in report.quality.items()
        if score.before is not None and score.after is not None
    ]
    costs = [f"moved {_listed(moves)}"] if moves else []
    if report.neighbors_kept is not None:
        costs.append(f"replaced {1 - report.neighbors_kept:.0%} of words' nearest neighbours")
    cause = "Training anew, with its own noise," if report.retrained else "Debiasing"
    return f"{cause} {', and '.join(costs)}" if costs else ""


def _on_projection(direct_bias: Change[float | None]) -> str:
    before, after = direct_bias.before, direct_bias.after
    if before is None:
        return "There are no neutral words to measure"
    if after is None:
        return f"Words that should be neutral lean by {before:.3f} on average (DirectBias)"
    fate = (
        "removed" if after < _GONE * before else "reduced" if after < _NOTICEABLE * before else "not reduced"
    )
    return f"The lean along the direction was {fate} (DirectBias {before:.3f} to {after:.3f})"


def _on_probes(probes: ProbeResults | None, compared: bool) -> str:
    if probes is None:
        return "the probes for hidden bias could not run"
    leaking, at_chance = [], []
    for name, change, words in (
        ("clustering", probes.clustering, probes.clustered),
        ("a linear classifier", probes.linear, probes.tested),
        ("an RBF classifier", probes.rbf, probes.tested),
    ):
        accuracy = _latest(change, compared) or 0.0
        if abs(accuracy - probes.chance) <= max(_NEAR_CHANCE, 1 / math.sqrt(words)):  # or two standard errors
            at_chance.append(f"{name} ({accuracy:.0%})")
        else:  # a classifier that is reliably wrong has only to be turned round
            leaking.append(f"{name} ({accuracy:.0%}{', reliably wrong' * (accuracy < probes.chance)})")
    lean = "a word's original side" if compared else "a word's side"
    chance = f"{probes.chance:.0%}"
    if not leaking:
        caution = "which does not prove a downstream system fair"
        return f"{_listed(at_chance)} guess {lean} at about chance ({chance}), {caution}"
    exceptions = f", but not by {_listed(at_chance, 'or')}" if at_chance else ""
    odds = f", where chance is {chance}" if probes.chance != 0.5 else ""
    return f"{lean} is {'still ' * compared}recovered by {_listed(leaking)}{exceptions}{odds}"


def _latest(change: Change[float] | Change[float | None], compared: bool) -> float | None:
    return change.after if compared else change.before


def _listed(items: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else items[0]
