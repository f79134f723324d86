"""Bring two sets of vectors into one space."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.analysis.alignment import fit_rotation, rotated, with_direction
from wordvec_cli.api.vector_files import as_vectors, check_vector_output, save_vectors, vector_inputs
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.arrays import Floats, Int64s
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.run import ThreadOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.report import log
from wordvec_cli.core.spelling import plain_tokens
from wordvec_cli.core.subwords import Subwords
from wordvec_cli.formats.lists import ListSource, source_name
from wordvec_cli.formats.vectors.saving import output_format
from wordvec_cli.formats.word_lists import read_pairs
from wordvec_cli.streams import PathLike, check_one_standard_input


@dataclass(frozen=True, eq=False)
class Alignment:
    """`vectors` are the source's, times `rotation`.

    `precision` is the share of `held_out` anchors whose nearest target word was a right one, under a
    rotation fitted without them. It is None with fewer than ten anchors.
    """

    vectors: Vectors
    rotation: Floats
    anchors: int
    held_out: int
    precision: float | None


def align_vectors(
    source: Vectors | PathLike,
    target: Vectors | PathLike,
    output: PathLike | None = None,
    *,
    pairs: ListSource | None = None,
    read: ReadOptions | None = None,
    write: WriteOptions | None = None,
    run: ThreadOptions | None = None,
) -> Alignment:
    """Rotate `source` onto `target`, on their shared words or on `pairs` of a source and a target word.

    N-grams are rotated too, unless `output` is of a format that cannot hold them.
    """
    write, threads = WriteOptions.given(write), thread_count(ThreadOptions.given(run).threads)
    check_one_standard_input(source, target, pairs)
    if output is not None:
        check_vector_output(output, write, inputs=[*vector_inputs(target), pairs], source=source)
    dictionary = None if pairs is None else list(dict.fromkeys(read_pairs(pairs)))
    source, target = (as_vectors(one, read, threads=threads) for one in (source, target))
    if source.dim > target.dim:
        raise WordvecError(
            f"{source.name}: its {source.dim} dimensions do not fit in the {target.dim} of {target.name}; "
            f"exchange the two, or first run: wordvec convert --dim {target.dim}"
        )
    anchors = _anchors(source, target, dictionary, source_name(pairs, "pairs"))
    ngrams = source.subwords
    if ngrams is not None and output is not None and output_format(output, write) != "safetensors":
        log.info("left out the n-grams, which answer for unseen words; a .safetensors output keeps them")
        ngrams = None
    with threadpool_limits(1):  # how BLAS splits a sum among threads would show in the last digits
        rotation, held_out, precision = fit_rotation(source.stored, target.stored, anchors, threads)
        matrix = rotated(source.stored, rotation, threads)
        if ngrams is not None:
            ngrams = Subwords(ngrams.shortest, ngrams.longest, rotated(ngrams.stored, rotation, threads))

    record = {"align": {"anchors": len(anchors), "held_out": held_out, "precision_at_1": precision}}
    moved = Vectors(source.words, matrix, ngrams, source.name, {**source.meta, **record}, source.counts)
    if output is not None:
        save_vectors(moved, output, write, threads=threads)
    score = "too few to hold any out"
    if precision is not None:
        score = f"precision at 1 is {precision:.1%} on {held_out:,} held out"
    log.info(f"rotated {len(moved):,} words on {len(anchors):,} anchors; {score}")
    return Alignment(moved, rotation, len(anchors), held_out, precision)


def _anchors(source: Vectors, target: Vectors, pairs: list[tuple[str, str]] | None, listed_in: str) -> Int64s:
    if pairs is None:
        found = [(row, target.index[word]) for row, word in enumerate(source.words) if word in target.index]
    else:
        rows = ((_row(first, source), _row(second, target)) for first, second in pairs)
        found = sorted(
            {(first, second) for first, second in rows if first is not None and second is not None}
        )
    anchors = with_direction(source.stored, target.stored, np.array(found, np.int64).reshape(-1, 2))
    if not len(anchors):
        raise WordvecError(
            f"{source.name} and {target.name} share no word; give a dictionary with --pairs"
            if pairs is None
            else f"{listed_in}: no pair has its first word in {source.name} and its second in {target.name}; "
            "check the order of the columns, and the letter case"
        )
    if pairs is not None and len(anchors) < len(pairs):
        log.info(f"{listed_in}: {len(anchors):,} of {len(pairs):,} pairs have both of their words")
    if len(anchors) < source.dim:
        log.warning(
            f"{len(anchors):,} anchors cannot fix a rotation of {source.dim} dimensions, so it is partly "
            "arbitrary; give more with --pairs"
        )
    return anchors


def _row(word: str, vectors: Vectors) -> int | None:
    """The word as it is listed, or else as the vectors' tokeniser spells it."""
    if word not in vectors.index and isinstance(settings := vectors.meta.get("tokenizer"), dict):
        word = "_".join(plain_tokens(word, settings))
    return vectors.index.get(word)
