"""Debiases a set of vectors by the chosen method, and says what was done."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import compress
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import Doubles, Flags, Floats
from wordvec_cli.core.messages import WordvecError, log, short, some
from wordvec_cli.core.options.fairness import METHOD_OPTIONS, DebiasOptions
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.fairness.axis import Axis, Direction
from wordvec_cli.fairness.linear import equalize, hard, inlp, leace, neutralize, soft
from wordvec_cli.fairness.rows import blocks, filled, span, unit_copy
from wordvec_cli.fairness.transport import transport

METHODS = {method.__name__: method for method in (hard, soft, inlp, leace, transport)}

# With fewer neutral words, a fitted map would erase the words themselves.
FEWEST_TO_LEARN_FROM = 20


@dataclass(frozen=True, kw_only=True)
class Removal:
    """Counts of words by what became of them on the first axis, and DirectBias over the `measured` words."""

    direction: Direction
    neutralized: int
    equalized: int
    kept: int
    measured: int
    direct_bias_before: float | None
    direct_bias_after: float | None
    other_axes: list["Removal"] = field(default_factory=list)


def remove_bias(axes: Sequence[Axis], options: DebiasOptions) -> tuple[WordVectors, Removal]:
    """Remove all the axes at once, so that none undoes another."""
    vectors, method, joint = axes[0].vectors, METHODS[options.method], _joined(axes)
    for axis in axes:
        if not (found := axis.summary).is_measurable:
            log.warning(
                f"{axis.lists.name}: its bias cannot be measured from {found.used}, so debiasing may remove "
                "some other meaning; give pairs that the vectors have"
            )
    if method is not hard and len(joint.frequent) < FEWEST_TO_LEARN_FROM:
        log.warning(
            f"{vectors.name}: --method {options.method} needs {FEWEST_TO_LEARN_FROM} neutral words to learn "
            f"from and has {len(joint.frequent)}; only their projections were removed"
        )
        method = hard
    units = unit_copy(vectors.matrix, np.arange(len(vectors)))
    method(units, joint, options)

    spaces = [axis.basis if method in (hard, soft) else axis.erased for axis in axes]
    # A word that belongs on one axis, as `queen` does, only loses its projection on the others.
    is_neutral = np.column_stack([np.isin(np.arange(len(units)), axis.neutral) for axis in axes])
    for chosen in np.unique(is_neutral[is_neutral.any(axis=1) & ~is_neutral.all(axis=1)], axis=0):
        neutralize(units, np.flatnonzero((is_neutral == chosen).all(axis=1)), _joint_span(spaces, chosen))
    equalized: list[list[int]] = [[] for _ in axes]
    for place in range(len(axes)) if options.method in METHOD_OPTIONS["equalize"] else ():
        equalized[place] = _equalize(units, axes, place, is_neutral, as_published=method is hard)

    changed = np.asarray(is_neutral.any(axis=1))
    if emptied := [vectors.words[row] for row in np.flatnonzero(changed & ~filled(units))]:
        log.warning(f"now zero, since they lay wholly along the bias direction: {some(emptied)}")
    for name, left_out in (("n-grams", vectors.subwords), ("context vectors", vectors.contexts)):
        if left_out is not None:
            log.warning(f"{vectors.name}: left out the {name}, since they would keep the bias")
    if options.keep_norms:
        changed[[row for rows in equalized for row in rows]] = True
        _restore_lengths(units, vectors.matrix, changed)
    first, *others = (_account(units, *one, options.method) for one in zip(axes, equalized, strict=True))
    meta = {**vectors.meta, "debias": _history(axes, options)}
    debiased = WordVectors(vectors.words, units, name=vectors.name, meta=meta, counts=vectors.counts)
    return debiased, replace(first, other_axes=others)


def _joined(axes: Sequence[Axis]) -> Axis:
    """One axis with the directions of all, for a method to remove from the words that are neutral on all."""
    if len(axes) == 1:
        return axes[0]
    joint, vectors = copy.copy(axes[0]), axes[0].vectors
    joint.erased = span(np.vstack([axis.erased for axis in axes]))
    if len(joint.erased) >= vectors.dim:
        raise WordvecError(f"{vectors.name}: these axes would take all {vectors.dim} dimensions; give fewer")
    joint.basis = span(np.vstack([axis.basis for axis in axes]))
    joint.leans = np.vstack([axis.leans for axis in axes])
    joint.neutral = reduce(np.intersect1d, (axis.neutral for axis in axes))
    joint.frequent = reduce(np.intersect1d, (axis.frequent for axis in axes))
    return joint


def _joint_span(spaces: Sequence[Doubles], chosen: Flags) -> Doubles:
    first, *others = compress(spaces, chosen)
    return span(np.vstack([first, *others])) if others else first


def _equalize(
    units: Floats, axes: Sequence[Axis], place: int, is_neutral: Flags, as_published: bool
) -> list[int]:
    """Equalize the pairs of one axis, and return the rows that were changed.

    A pair's words get no lean on the other axes on which both are neutral.
    """
    axis, is_own = axes[place], np.arange(len(axes)) == place
    spaces = [one.basis if as_published else span(one.leans) for one in axes]
    changed: set[int] = set()
    forms, level, crowded = {} if as_published else axis.forms, [], []
    for pair in axis.equalize if as_published else [*axis.equalize, *axis.further_pairs]:
        sides = [[row, forms[row]] if row in forms else [row] for row in pair]
        basis = _joint_span(spaces, is_own | is_neutral[list(pair)].all(axis=0))
        if len(pair) > len(basis) + 1:
            crowded.append(pair)
        elif changed.isdisjoint(pair) and equalize(units, sides, basis):
            changed.update(*sides)
        elif pair in axis.equalize:
            level.append(pair)
    for reason, pairs in (
        ("the words lean alike", level),
        ("so few --components would merge their words", crowded),
        ("they repeat a word, which can have only one partner", axis.clashes),
    ):
        if named := ["/".join(axis.vectors.words[row] for row in pair) for pair in pairs]:
            log.warning(f"not equalized, since {reason}: {some(named)}")
    return list(changed)


def _restore_lengths(units: Floats, original: Floats, changed: Flags) -> None:
    largest = np.finfo(np.float32).max
    for part in blocks(*units.shape):
        lengths = np.linalg.norm(original[part].astype(np.float64), axis=1, keepdims=True)
        scaled = np.clip(units[part] * lengths, -largest, largest)
        units[part] = np.where(changed[part, None], scaled, original[part])


def _history(axes: Sequence[Axis], options: DebiasOptions) -> dict[str, Any]:
    """For the metadata: this run's options and, under "earlier", those of earlier runs, oldest first."""
    run = {spec.name: getattr(options, spec.name) for spec in options.specs()}
    run |= {name: "given in Python" for name, value in options.lists().items() if not isinstance(value, str)}
    if isinstance(previous := axes[0].vectors.meta.get("debias"), dict):
        last = dict(previous)
        earlier = last.pop("earlier", None)
        run["earlier"] = [*earlier, last] if isinstance(earlier, list) else [last]
    names = [axis.lists.built_in for axis in axes]
    components = sum(len(axis.basis) for axis in axes)
    return run | {"axis": names if len(names) > 1 else names[0], "components": components}


def _account(units: Floats, axis: Axis, equalized: list[int], method: str) -> Removal:
    """Count what was done on one axis, and say it in notes."""
    direction = axis.summary
    done = Removal(
        direction=direction,
        neutralized=len(axis.neutral),
        equalized=len(equalized),
        kept=len(units) - len(axis.neutral) - len(equalized),
        measured=len(axis.targets),
        direct_bias_before=axis.direct_bias(axis.vectors.matrix),
        direct_bias_after=axis.direct_bias(units),
    )
    log.info(
        f"direction {' - '.join(map(short, direction.groups))}, by {direction.method}: "
        f"{direction.used} used, "
        f"{direction.variance_explained:.1%} of their variance explained"
    )
    log.info(
        f"{method}: {done.neutralized + done.equalized:,} words changed "
        f"({done.neutralized:,} neutralized, {done.equalized:,} equalized), {done.kept:,} kept"
    )
    if done.measured:
        listed = "listed words" if axis.lists.own_words else "neutral professions"
        log.info(
            f"DirectBias over {done.measured:,} {listed if len(axis.measured) else 'neutral words'}: "
            f"{done.direct_bias_before:.4f} before, {done.direct_bias_after:.4f} after"
        )
    return done
