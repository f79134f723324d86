"""Debias a set of vectors by any method, and account for what was done."""

from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, Int64s
from wordvec_cli.core.options.fairness import METHODS, DebiasOptions
from wordvec_cli.core.report import log
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.fairness import linear
from wordvec_cli.fairness.axis import Axis, Direction
from wordvec_cli.fairness.lexicon import some
from wordvec_cli.fairness.rows import blocks, filled, lengths, span, unit_copy

# With fewer neutral words, a fitted map would erase the words themselves.
FEWEST_TO_LEARN_FROM = 20


@dataclass(frozen=True, kw_only=True)
class Debiased:
    """The new vectors, and counts of words by what became of them. DirectBias is over `measured` words."""

    vectors: WordVectors
    direction: Direction
    neutralized: int
    equalized: int
    kept: int
    measured: int
    direct_bias_before: float | None
    direct_bias_after: float | None


def remove_bias(vectors: WordVectors, axis: Axis, options: DebiasOptions) -> Debiased:
    units = unit_copy(vectors.matrix, np.arange(len(vectors)))
    method, erased, forms = METHODS[options.method], axis.basis, {}
    if method.learns and len(axis.frequent) < FEWEST_TO_LEARN_FROM:
        log.warning(
            f"{vectors.name}: --method {options.method} needs {FEWEST_TO_LEARN_FROM} neutral words to learn "
            f"from and has {len(axis.frequent)}; only their projections were removed"
        )
        linear.project_out(units, axis, options)
    else:
        resolve_name(f"{__package__}.{method.function}")(units, axis, options)
        if method.learns:  # `hard` stays as it was published
            erased, forms = span(axis.leans), axis.forms
    equalized = (
        _equalize(units, vectors.words, axis, erased, forms) if "equalize" in method.own_options else []
    )

    emptied = [vectors.words[row] for row in axis.neutral[~filled(units)[axis.neutral]]]
    if emptied:
        log.warning(f"now zero, having lain wholly along the bias direction: {some(emptied)}")
    if options.keep_norms:
        _restore_lengths(units, vectors.matrix, np.r_[axis.neutral, equalized].astype(np.int64))
    return Debiased(
        vectors=WordVectors(
            vectors.words, units, name=vectors.name, meta=vectors.meta, counts=vectors.counts
        ),
        direction=axis.summary,
        neutralized=len(axis.neutral),
        equalized=len(equalized),
        kept=len(vectors) - len(axis.neutral) - len(equalized),
        measured=len(axis.measured) or len(axis.frequent),
        direct_bias_before=axis.direct_bias(vectors.matrix),
        direct_bias_after=axis.direct_bias(units),
    )


def _equalize(
    units: Floats, words: list[str], axis: Axis, erased: Doubles, forms: dict[int, int]
) -> list[int]:
    """Returns the rows that were changed."""
    changed: list[int] = []
    level, crowded = [], []
    for pair in axis.equalize:
        sides = [[row, forms[row]] if row in forms else [row] for row in pair]
        if len(pair) > len(erased) + 1:
            crowded.append("/".join(words[row] for row in pair))
        elif linear.equalize(units, sides, erased):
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
        scaled = np.clip(units[part] * lengths(original[part])[:, None], -largest, largest)
        units[part] = np.where(changed[part, None], scaled, original[part])
