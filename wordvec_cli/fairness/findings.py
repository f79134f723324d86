"""The results of an audit. These classes are the JSON report, so they may gain fields but never lose one."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, TypeVar

from wordvec_cli.fairness.axis import Direction
from wordvec_cli.fairness.outside import Prediction
from wordvec_cli.fairness.probes import NEIGHBORS
from wordvec_cli.fairness.weat import WeatScore

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Value = TypeVar("Value")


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
