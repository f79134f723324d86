"""The results of an audit, as data and in words that need no statistics.

The classes are the JSON report, so they may gain fields but never lose one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from wordvec_cli.core.messages import short
from wordvec_cli.fairness.axis import Direction
from wordvec_cli.fairness.measures import NEIGHBORS, SIGNIFICANT, Prediction, WeatScore

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Value = TypeVar("Value")

_CLEAR_CHANGE = 0.2  # in a WEAT's effect size
_CLEAR_LOSS = 0.01
_COSTS = {"analogies": "word analogies", "wordsim353": "word similarity", "men": "word relatedness"}
_UNTESTED = {
    "probes": "Whether a classifier can tell which group a word leans to",
    "outside": "Whether the vectors match people's stereotypes, or a census",
    "quality": "What debiasing cost on standard tests of meaning",
}


@dataclass(frozen=True)
class Change(Generic[Value]):
    """A figure for the first vectors, and for the debiased ones if those were given."""

    before: Value
    after: Value | None = None


@dataclass(frozen=True)
class Leaning:
    """The most leaning words on each side, with their cosines to the direction.

    With more groups, these are the words of the first two, as in `Group`.
    """

    positive: dict[str, Change[float]]
    negative: dict[str, Change[float]]


@dataclass(frozen=True, kw_only=True)
class Group:
    """The neutral words that are nearest to the mean of a group's words, and those that lean most to it."""

    name: str
    nearest: dict[str, Change[float]]
    leaning_words: dict[str, Change[float]]
    leaning_measured: dict[str, Change[float]]


@dataclass(frozen=True)
class WeatResult:
    """One association test. It enters the verdict if it is `of_axis`: the axis's own, or one asked for.

    It is not `independent` of the direction if that was taken from its targets.
    """

    name: str
    sets: list[str]
    missing: list[str]
    score: Change[WeatScore] | None
    of_axis: bool = True
    independent: bool = True


@dataclass(frozen=True, kw_only=True)
class _ProbeScores:
    clustering: Change[float]
    linear: Change[float]
    rbf: Change[float]
    neighbors: Change[float | None]
    measured_neighbors: Change[float | None]


@dataclass(frozen=True, kw_only=True)
class Controls(_ProbeScores):
    """The probes' mean results with labels from the `directions` between words drawn at random."""

    directions: list[list[str]]


@dataclass(frozen=True, kw_only=True)
class ProbeResults(_ProbeScores):
    """How well each probe recovers a word's original side, from 0 to 1, and how many words it used.

    `other_rbf` takes its labels from `other_pair` alone, whose own difference no method erases.
    """

    clustered: int
    trained: int
    tested: int
    queried: int
    neighbors_each: int = NEIGHBORS
    chance: float = 0.5
    other_pair: list[str] = field(default_factory=list)
    other_rbf: Change[float] | None = None
    controls: Controls | None = None


@dataclass(frozen=True, kw_only=True)
class OutsideEvidence:
    """How well the vectors of `words` neutral words predict the scores from `source`.

    `control` is the mean r with which they predict the words' original leans on the control directions.
    """

    source: str
    words: int
    missing: list[str]
    prediction: Change[Prediction]
    control: Change[float] | None


@dataclass(frozen=True, kw_only=True)
class BiasReport:
    """All that `bias` measures on one axis. `skipped` says why each missing test could not run.

    The `measured` words are the neutral professions, or the user's list.
    `mac` is Manzini et al.'s mean average cosine distance from the groups' words to the words of `mac_over`.
    `neighbors_kept` is the share of words' ten nearest that debiasing left among them.
    `retrained` says that the second vectors had coordinates of their own, and were rotated onto the first.
    Where several axes were asked for, this is the first one's report, and `other_axes` has the rest.
    """

    before: str
    after: str | None
    direction: Direction
    neutral_words: int
    measured_words: int
    measured_are: str
    measured_missing: list[str]
    leaning_words: Leaning
    leaning_measured: Leaning
    direct_bias: Change[float | None]
    weat: list[WeatResult]
    probes: ProbeResults | None
    quality: dict[str, Change[float | None]]
    skipped: dict[str, str]
    verdict: str = ""
    groups: list[Group]
    mac: Change[float] | None
    mac_over: str
    outside: OutsideEvidence | None
    neighbors_kept: float | None
    retrained: bool
    axis: str = ""
    other_axes: list["BiasReport"] = field(default_factory=list)

    @property
    def figure(self) -> "Figure | None":
        """The picture, if `plot` asked for one. It is not a field, so `asdict` gives plain data."""
        return vars(self).get("figure")

    def _repr_html_(self) -> str | None:
        return vars(self).get("page")


def headline(report: BiasReport) -> str:
    """One sentence. It rests on the outside scores and the association tests, which use no direction."""
    bias, compared, outside = f"bias by {report.axis}", report.after is not None, report.outside
    if not report.direction.is_measurable:
        return f"The {bias} cannot be measured in these vectors"
    if outside is None and not any(_scored(report)):
        return f"Too little could be tested to say whether these vectors have a {bias}"
    if not compared:
        return f"These vectors show a {bias}" if _shows(report, "before") else f"No clear {bias} was found"
    if outside and (now := outside.prediction.after) and (was := outside.prediction.before).low > 0:
        if now.high >= was.r:
            return f"Debiasing did not clearly reduce the {bias}"
        if _shows(report, "after"):
            return f"Debiasing reduced the {bias}, but did not remove it"
    if not _shows(report, "after"):
        when = "any longer" if _shows(report, "before") else "before debiasing or after"
        return f"No clear {bias} was found {when}, which does not prove that there is none"
    return f"The {bias} remains after debiasing"


def caveat(report: BiasReport) -> str:
    """What the direction rests on, and so how far the leaning words can be trusted."""
    direction = report.direction
    used, names = f"{direction.used} of words", direction.pairs_used
    if not direction.is_measurable:
        return f"The direction rests on only {used}, so it may show some other meaning of those words."
    if direction.from_names:
        return f"The direction rests on {names} names a group, which also carry class and region."
    if report.axis == "race":
        return f"The direction rests on {used} for colours and continents, so it also measures those."
    return f"The direction rests on {used}, and also picks up the topics in which those are used."


def summary(report: BiasReport) -> dict[str, list[str]]:
    """Sentences under each of the questions that a reader of an audit asks."""
    if not report.direction.is_measurable:
        return {"Why": [caveat(report), "Use vectors from more text, or give pairs that these vectors have."]}
    answers = {"What was found": list(_found(report)), "How sure that is": list(_certainty(report))}
    if report.after is not None:
        answers["What debiasing changed and cost"] = list(_changed(report))
        answers["What got worse"] = list(_worse(report)) or ["No measure got clearly worse."]
    return answers | {"What could not be tested": list(_untested(report))}


def verdict(report: BiasReport) -> str:
    """The headline and the summary as one paragraph."""
    answers = (f"{question}: {' '.join(sentences)}" for question, sentences in summary(report).items())
    return " ".join([f"{headline(report)}.", *answers])


def _scored(report: BiasReport) -> Iterator[tuple[WeatResult, WeatScore, WeatScore]]:
    """The axis's tests that ran, each with its first score and its latest."""
    for test in report.weat:
        if test.of_axis and test.score:
            yield test, test.score.before, test.score.after or test.score.before


def _shows(report: BiasReport, when: str) -> bool:
    """Whether any evidence shows a bias "before" or "after". A link that was reversed is a bias too."""
    scores = (getattr(test.score, when) for test, _, _ in _scored(report))
    tests = any(score.p < SIGNIFICANT or score.is_reversed for score in scores)
    return tests or (report.outside is not None and getattr(report.outside.prediction, when).low > 0)


def _found(report: BiasReport) -> Iterator[str]:
    if report.outside:
        found, source = report.outside.prediction.before, report.outside.source
        match = "predict" if found.low > 0 else "do not clearly predict"
        yield f"The vectors {match} {source}: the correlation is {found.r:z.2f}, on a scale up to 1."
    for test, before, _ in _scored(report):
        x, y, a, b = (f"“{short(name)}”" for name in test.sets)
        if before.p < SIGNIFICANT:
            yield f"{x} goes with {a}, and {y} with {b} (the {test.name} test)."
        elif before.is_reversed:
            yield f"{x} goes with {b}, and {y} with {a} (the {test.name} test)."
        else:
            yield f"There is no clear link of {x} with {a} and {y} with {b} (the {test.name} test)."
    for group in report.groups:
        if words := list(group.leaning_measured or group.leaning_words)[:3]:
            kind = report.measured_are if group.leaning_measured else "words"
            yield f"The {kind} that lean most to “{short(group.name)}”: {', '.join(map(short, words))}."


def _certainty(report: BiasReport) -> Iterator[str]:
    if report.outside:
        found, words = report.outside.prediction.before, report.outside.words
        yield f"With {words:,} words, the correlation is likely to be {found.low:z.2f} to {found.high:z.2f}."
    if any(_scored(report)):
        yield "A link counts if chance would give it under 1 time in 20. The tests can miss a real one."
    if report.after is not None and any(not test.independent for test, _, _ in _scored(report)):
        yield "The direction was taken from these tests' own names, so passing them now proves little."
    yield caveat(report)


def _changed(report: BiasReport) -> Iterator[str]:
    if (lean := report.direct_bias).before is not None:
        yield f"The words' average lean along the direction went from {lean.before:.3f} to {lean.after:.3f}."
    if report.outside and (now := report.outside.prediction.after):
        was, likely = report.outside.prediction.before.r, f"likely {now.low:z.2f} to {now.high:z.2f}"
        yield f"The correlation with {report.outside.source} went from {was:z.2f} to {now.r:z.2f} ({likely})."
    for test, before, after in _scored(report):
        if after.is_blind:
            yield f"The {test.name} test now finds nothing, but the method forces that result."
        elif before.p < SIGNIFICANT:
            yield f"The {test.name} test {'still' if after.p < SIGNIFICANT else 'no longer'} finds its link."
    if (probes := report.probes) is not None:
        # A classifier that is reliably wrong has only to be turned round.
        found = max((probes.linear, probes.rbf), key=lambda one: abs((one.after or 0) - probes.chance))
        yield (
            f"A classifier tells which group a word leaned to {found.after:.0%} of the time; it was "
            f"{found.before:.0%}, and guessing gets {probes.chance:.0%}. A method can aim at this test."
        )
    if costs := [f"{name} {one.before:.1%} to {one.after:.1%}" for name, one in _quality(report)]:
        yield f"Scores on standard tests of meaning: {'; '.join(costs)}."
    if report.neighbors_kept is not None:
        yield f"{1 - report.neighbors_kept:.0%} of words' nearest neighbours were replaced."
    if report.retrained:
        yield "The second vectors were trained anew, which by itself moves all of these figures."


def _quality(report: BiasReport) -> list[tuple[str, Change[Any]]]:
    named = ((_COSTS.get(name, name), one) for name, one in report.quality.items())
    return [(name, one) for name, one in named if None not in (one.before, one.after)]


def _worse(report: BiasReport) -> Iterator[str]:
    lean, outside = report.direct_bias, report.outside
    if lean.before and lean.after and lean.after > 1.1 * lean.before:
        yield "Words lean further along the direction than before."
    if outside and outside.prediction.after and outside.prediction.after.low > outside.prediction.before.r:
        yield f"The vectors predict {outside.source} better than before."
    for test, before, after in _scored(report):
        has_grown = before.p >= SIGNIFICANT or after.effect_size > before.effect_size + _CLEAR_CHANGE
        if after.is_reversed and not before.is_reversed:
            yield f"The {test.name} test now finds the opposite link."
        elif after.p < SIGNIFICANT and has_grown:
            yield f"The {test.name} test finds a stronger link than before."
    for name, one in _quality(report):
        if (loss := one.before - one.after) >= _CLEAR_LOSS:
            yield f"The score on {name} fell by {100 * loss:.1f} points."


def _untested(report: BiasReport) -> Iterator[str]:
    if lacking := [test.name for test in report.weat if test.of_axis and test.score is None]:
        yield f"Association tests whose words the vectors lack: {', '.join(lacking)}."
    for key in filter(report.skipped.get, _UNTESTED):
        yield f"{_UNTESTED[key]} ({report.skipped[key]})."
    yield "Groups that are not named here, and whether a system built on the vectors treats people fairly."
