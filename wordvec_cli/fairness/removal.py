"""Debiases a set of vectors by the chosen method, and says what was done."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, Int64s
from wordvec_cli.core.options.fairness import METHOD_OPTIONS, DebiasOptions
from wordvec_cli.core.report import log
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.fairness.axis import Axis, Direction
from wordvec_cli.fairness.lexicon import short, some
from wordvec_cli.fairness.linear import equalize, hard, inlp, leace, soft
from wordvec_cli.fairness.rows import blocks, filled, span, unit_copy
from wordvec_cli.fairness.transport import transport

METHODS = {method.__name__: method for method in (hard, soft, inlp, leace, transport)}

# With fewer neutral words, a fitted map would erase the words themselves.
FEWEST_TO_LEARN_FROM = 20


@dataclass(frozen=True, kw_only=True)
class Removal:
    """Counts of words by what became of them, and DirectBias over the `measured` words."""

    direction: Direction
    neutralized: int
    equalized: int
    kept: int
    measured: int
    direct_bias_before: float | None
    direct_bias_after: float | None


Debiased = Removal


def remove_bias(axis: Axis, options: DebiasOptions) -> tuple[WordVectors, Removal]:
    vectors, method = axis.vectors, METHODS[options.method]
    if method is not hard and len(axis.frequent) < FEWEST_TO_LEARN_FROM:
        log.warning(
            f"{vectors.name}: --method {options.method} needs {FEWEST_TO_LEARN_FROM} neutral words to learn "
            f"from and has {len(axis.frequent)}; only their projections were removed"
        )
        method = hard
    units = unit_copy(vectors.matrix, np.arange(len(vectors)))
    method(units, axis, options)
    equalized = []
    if options.method in METHOD_OPTIONS["equalize"]:
        erased, forms = (axis.basis, {}) if method is hard else (span(axis.leans), axis.forms)
        equalized = _equalize(units, vectors.words, axis, erased, forms)

    if emptied := [vectors.words[row] for row in axis.neutral[~filled(units)[axis.neutral]]]:
        log.warning(f"now zero, since they lay wholly along the bias direction: {some(emptied)}")
    if vectors.subwords is not None:
        log.warning(f"{vectors.name}: left out the n-grams, since words built from them would keep the bias")
    if options.keep_norms:
        _restore_lengths(units, vectors.matrix, np.r_[axis.neutral, equalized].astype(np.int64))
    removal = Removal(
        direction=axis.summary,
        neutralized=len(axis.neutral),
        equalized=len(equalized),
        kept=len(vectors) - len(axis.neutral) - len(equalized),
        measured=len(axis.targets),
        direct_bias_before=axis.direct_bias(vectors.matrix),
        direct_bias_after=axis.direct_bias(units),
    )
    _note(removal, axis, options.method)
    meta = {**vectors.meta, "debias": _history(axis, options)}
    return WordVectors(vectors.words, units, name=vectors.name, meta=meta, counts=vectors.counts), removal


def _equalize(
    units: Floats, words: list[str], axis: Axis, erased: Doubles, forms: dict[int, int]
) -> list[int]:
    """Equalize the axis's pairs, and return the rows that were changed."""
    changed: list[int] = []
    level, crowded = [], []
    for pair in axis.equalize:
        sides = [[row, forms[row]] if row in forms else [row] for row in pair]
        if len(pair) > len(erased) + 1:
            crowded.append("/".join(words[row] for row in pair))
        elif equalize(units, sides, erased):
            changed += [row for side in sides for row in side]
        else:
            level.append("/".join(words[row] for row in pair))
    if level:
        log.warning(f"not equalized, since the words lean alike: {some(level)}")
    if crowded:
        log.warning(f"not equalized, since so few --components would merge their words: {some(crowded)}")
    return changed


def _restore_lengths(units: Floats, original: Floats, rows: Int64s) -> None:
    changed = np.zeros(len(units), np.bool_)
    changed[rows] = True
    largest = np.finfo(np.float32).max
    for part in blocks(*units.shape):
        lengths = np.linalg.norm(original[part].astype(np.float64), axis=1, keepdims=True)
        scaled = np.clip(units[part] * lengths, -largest, largest)
        units[part] = np.where(changed[part, None], scaled, original[part])


def _history(axis: Axis, options: DebiasOptions) -> dict[str, Any]:
    """For the metadata: this run's options and, under "earlier", those of earlier runs, oldest first."""
    run = {spec.name: getattr(options, spec.name) for spec in options.specs()}
    run |= {name: "given in Python" for name, value in options.lists().items() if not isinstance(value, str)}
    if isinstance(previous := axis.vectors.meta.get("debias"), dict):
        last = dict(previous)
        earlier = last.pop("earlier", None)
        run["earlier"] = [*earlier, last] if isinstance(earlier, list) else [last]
    return run | {"axis": axis.lists.built_in, "components": len(axis.basis)}


def _note(done: Removal, axis: Axis, method: str) -> None:
    direction = done.direction
    log.info(
        f"direction {' - '.join(map(short, direction.groups))}, by {direction.method}: "
        f"{direction.pairs_used} of {direction.pairs_given} {direction.rows_are} used, "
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
