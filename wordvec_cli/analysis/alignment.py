"""Linear maps of vectors: a rotation onto other vectors (orthogonal Procrustes), and fewer dimensions."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Doubles, Floats, Int64s, row_ranges, unit_rows
from wordvec_cli.core.messages import WordvecError, log
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.core.spelling import WordIndex
from wordvec_cli.core.storage import Rows
from wordvec_cli.core.vectors import Subwords, WordVectors

_HELD_OUT_SHARE = 10  # one source word in this many
_MOST_HELD_OUT = 1000
_WORDS_COMPARED, _FEWEST_SHARED = 2_000, 20
_UNRELATED_COSINE = 0.15


class Fit(NamedTuple):
    """A rotation, and the share of `held_out` words that it put nearest to their partner, if any."""

    rotation: Floats
    held_out: int
    precision: float | None


def _shared_rows(source: WordVectors, target: WordVectors, top: int | None = None) -> Int64s:
    theirs = {word: row for row, word in enumerate(target.words[:top])}
    found = [(row, theirs[word]) for row, word in enumerate(source.words[:top]) if word in theirs]
    return np.array(found, np.int64).reshape(-1, 2)


def check_same_space(vectors: WordVectors, other: WordVectors) -> None:
    """Refuse vectors of another size, and warn if their shared words point in unrelated directions."""
    remedy = "rotate one onto the other with wordvec align"
    if vectors.dim != other.dim:
        raise WordvecError(
            f"{other.name} has {other.dim} dimensions and {vectors.name} {vectors.dim}; "
            f"reduce the wider one with convert --dim, and {remedy}"
        )
    if len(shared := _shared_rows(vectors, other, _WORDS_COMPARED)) >= _FEWEST_SHARED:
        here, there = vectors.stored[shared[:, 0]], other.stored[shared[:, 1]]
        cosine = np.vecdot(unit_rows(here - here.mean(axis=0)), unit_rows(there - there.mean(axis=0))).mean()
        if cosine < _UNRELATED_COSINE:
            log.warning(
                f"{other.name}: not in the same space as {vectors.name} (mean cosine {cosine:z.2f}), "
                f"so the answers mean little; {remedy}"
            )


def paired_rows(source: WordIndex, target: WordIndex, pairs: list[tuple[str, str]]) -> Int64s:
    rows = {(source.row(first), target.row(second)) for first, second in pairs}
    return np.array(sorted(pair for pair in rows if None not in pair), np.int64).reshape(-1, 2)


def find_anchors(source: WordVectors, target: WordVectors, listed: Int64s | None) -> Int64s:
    """Return the pairs of rows to fit on: those `listed`, or else the shared words', less zero vectors."""
    rows = _shared_rows(source, target) if listed is None else listed
    parts = (rows[part] for part in row_ranges(len(rows), target.dim))
    kept = [some[source.stored[some[:, 0]].any(1) & target.stored[some[:, 1]].any(1)] for some in parts]
    anchors = np.concatenate([rows[:0], *kept])
    if 0 < len(anchors) < source.dim:
        log.warning(
            f"{len(anchors):,} anchors cannot fix a rotation of {source.dim} dimensions, so it is partly "
            "arbitrary; give more with --pairs"
        )
    return anchors


def fit_rotation(source: Rows, target: Rows, anchors: Int64s, threads: int) -> Fit:
    """Fit a rotation on all anchors, and score one on held-out words. Limit BLAS to one thread first."""
    words = np.unique(anchors[:, 0])
    count = min(len(words) // _HELD_OUT_SHARE, _MOST_HELD_OUT)
    held_words = np.sort(np.random.default_rng(0).permutation(words)[:count])
    is_held = np.isin(anchors[:, 0], held_words)
    fitted, held = (_cross_products(source, target, anchors[some]) for some in (~is_held, is_held))
    precision = None
    if count:
        moved = unit_rows(source[held_words]) @ _nearest_rotation(fitted)
        found = zip(held_words.tolist(), _nearest_rows(moved, target, threads).tolist(), strict=True)
        precision = len(set(found) & set(map(tuple, anchors[is_held].tolist()))) / count
    return Fit(_nearest_rotation(fitted + held), count, precision)


def rotated(rows: Rows, rotation: Floats | Doubles, threads: int) -> Floats:
    result = np.empty((len(rows), rotation.shape[1]), np.float32)

    def turn(part: slice) -> None:
        with np.errstate(over="ignore", invalid="ignore"):  # the writer names such a word
            np.matmul(rows[part], rotation, out=result[part])

    list(ordered_map(turn, row_ranges(*result.shape), threads))
    return result


def transformed(vectors: WordVectors, matrix: Floats | Doubles, threads: int) -> WordVectors:
    """Multiply the vectors by a matrix, and with them their n-grams and their input and context vectors."""
    ngrams, contexts = vectors.subwords, vectors.contexts
    if ngrams is not None:
        ngrams = Subwords(ngrams.shortest, ngrams.longest, rotated(ngrams.stored, matrix, threads))
    if contexts is not None:
        inputs, outputs = (rotated(rows, matrix, threads) for rows in (contexts.inputs, contexts.outputs))
        contexts = contexts._replace(inputs=inputs, outputs=outputs)
    moved = rotated(vectors.stored, matrix, threads)
    return replace(vectors, matrix=moved, subwords=ngrams, contexts=contexts)


def reduced(vectors: WordVectors, dim: int) -> WordVectors:
    """Project onto the `dim` principal axes. The rows are not centred, as cosines are about the origin."""
    from threadpoolctl import threadpool_limits

    if vectors.contexts is not None:
        log.warning(f"{vectors.name}: left out the context vectors, since --dim would spoil predictions")
    moments = np.zeros((vectors.dim, vectors.dim))
    with threadpool_limits(1):  # BLAS rounds differently at each thread count
        for rows in row_ranges(len(vectors), vectors.dim):
            block = vectors.stored[rows].astype(np.float64)
            moments += block.T @ block
        variances, axes = np.linalg.eigh(moments)
        axes = axes[:, ::-1][:, :dim]
        signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(dim)])  # LAPACK's are arbitrary
        smaller = transformed(vectors.changed(contexts=None), axes * signs, 1)
    share = variances[-dim:].sum() / (variances.sum() or 1)
    log.info(f"{dim} of {vectors.dim} dimensions keep {share:.1%} of the variance")
    return smaller.described({**vectors.meta, "reduced_from": vectors.meta.get("reduced_from", vectors.dim)})


def _cross_products(source: Rows, target: Rows, anchors: Int64s) -> Doubles:
    """Sum the outer products of the anchors, as unit vectors so that each counts the same."""
    total = np.zeros((source.shape[1], target.shape[1]))
    for part in row_ranges(len(anchors), target.shape[1]):
        total += unit_rows(source[anchors[part, 0]]).T @ unit_rows(target[anchors[part, 1]])
    return total


def _nearest_rotation(cross_products: Doubles) -> Floats:
    left, _, right = np.linalg.svd(cross_products, full_matrices=False)
    rotation: Floats = (left @ right).astype(np.float32)
    return rotation


def _nearest_rows(queries: Floats, target: Rows, threads: int) -> Int64s:
    def best_in(part: slice) -> tuple[Floats, Int64s]:
        cosines = queries @ unit_rows(target[part]).T
        return cosines.max(axis=1), cosines.argmax(axis=1) + part.start

    best, nearest = np.full(len(queries), -np.inf, np.float32), np.zeros(len(queries), np.int64)
    parts = row_ranges(len(target), max(len(queries), target.shape[1]), 1 << 20)
    for cosines, rows in ordered_map(best_in, parts, threads):
        nearest[cosines > best] = rows[cosines > best]
        np.maximum(best, cosines, out=best)
    return nearest
