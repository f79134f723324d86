"""Debias a set of vectors by any method, and account for what was done."""

from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.options.fairness import METHODS, DebiasOptions
from wordvec_cli.core.report import log
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.fairness import linear
from wordvec_cli.fairness.axis import Axis, Direction
from wordvec_cli.fairness.lexicon import some
from wordvec_cli.fairness.rows import blocks, filled, lengths, unit_copy

# With fewer neutral words, a fitted map would erase the words themselves.
FEWEST_TO_LEARN_FROM = 20


@dataclass(frozen=True, kw_only=True)
class Debiased:
    """The new vectors, and counts of words by what became of them. DirectBias is over `measured` words."""

    vectors: Vectors
    direction: Direction
    neutralized: int
    equalized: int
    kept: int
    measured: int
    direct_bias_before: float | None
    direct_bias_after: float | None


def remove_bias(vectors: Vectors, axis: Axis, options: DebiasOptions) -> Debiased:
    units = unit_copy(vectors.matrix, np.arange(len(vectors)))
    method, equalized = METHODS[options.method], 0
    if method.learns and len(axis.frequent) < FEWEST_TO_LEARN_FROM:
        log.warning(
            f"{vectors.name}: --method {options.method} needs {FEWEST_TO_LEARN_FROM} neutral words to learn "
            f"from and has {len(axis.frequent)}; only their projections were removed"
        )
        linear.project_out(units, axis, options)
    else:
        resolve_name(f"{__package__}.{method.function}")(units, axis, options)
    if method.own_option == "equalize":
        level = linear.equalize(units, axis.equalize, axis.basis)
        equalized = 2 * (len(axis.equalize) - len(level))
        if level:
            named = ["/".join(vectors.words[row] for row in pair) for pair in level]
            log.warning(f"not equalized, since both words lean alike: {some(named)}")

    emptied = [vectors.words[row] for row in axis.neutral[~filled(units)[axis.neutral]]]
    if emptied:
        log.warning(f"now zero, having lain wholly along the bias direction: {some(emptied)}")
    if options.keep_norms:
        _restore_lengths(units, vectors.matrix, axis, equalized > 0)
    return Debiased(
        vectors=Vectors(vectors.words, units, name=vectors.name, meta=vectors.meta),
        direction=axis.summary,
        neutralized=len(axis.neutral),
        equalized=equalized,
        kept=len(vectors) - len(axis.neutral) - equalized,
        measured=len(axis.measured) or len(axis.frequent),
        direct_bias_before=axis.direct_bias(vectors.matrix),
        direct_bias_after=axis.direct_bias(units),
    )


def _restore_lengths(units: Floats, original: Floats, axis: Axis, equalized: bool) -> None:
    changed = np.zeros(len(units), np.bool_)
    changed[axis.neutral] = True
    changed[[row for pair in axis.equalize for row in pair]] = equalized
    largest = np.finfo(np.float32).max
    for part in blocks(*units.shape):
        scaled = np.clip(units[part] * lengths(original[part])[:, None], -largest, largest)
        units[part] = np.where(changed[part, None], scaled, original[part])
