"""Bring two sets of vectors into one space."""

from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from wordvec_cli.analysis.alignment import find_anchors, fit_rotation, paired_rows, transformed
from wordvec_cli.api.vector_files import as_vectors, check_vector_output, save_vectors, vector_inputs
from wordvec_cli.api.vectors import Vectors, storable
from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.run import ThreadOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.report import log
from wordvec_cli.formats.lists import ListSource, source_name
from wordvec_cli.formats.word_lists import read_pairs
from wordvec_cli.streams import PathLike, check_one_standard_input
from wordvec_cli.text.query_words import vector_index


@dataclass(frozen=True, eq=False)
class Alignment:
    """The result of `align_vectors`. `vectors` are the source's, times `rotation`.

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

    N-grams and context vectors are rotated too, unless `output` is of a format that cannot hold them.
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
    indexes = vector_index(source), vector_index(target)
    listed = None if dictionary is None else paired_rows(*indexes, dictionary)
    anchors, listed_in = find_anchors(source, target, listed), source_name(pairs, "pairs")
    if not len(anchors):
        raise WordvecError(
            f"{source.name} and {target.name} share no word; give a dictionary with --pairs"
            if pairs is None
            else f"{listed_in}: no pair has its first word in {source.name} and its second in {target.name}; "
            "check the order of the columns, and the letter case"
        )
    if dictionary and len(anchors) < len(dictionary):
        log.info(f"{listed_in}: {len(anchors):,} of {len(dictionary):,} pairs have both of their words")
    with threadpool_limits(1):  # how BLAS splits a sum among threads would show in the last digits
        rotation, held_out, precision = fit_rotation(source.stored, target.stored, anchors, threads)
        data = transformed(source if output is None else storable(source, output, write), rotation, threads)
    fit = {"anchors": len(anchors), "held_out": held_out, "precision_at_1": precision}
    moved = Vectors.of(data.described({**source.meta, "align": fit}))
    if output is not None:
        save_vectors(moved, output, write, threads=threads)
    score = "too few to hold any out"
    if precision is not None:
        score = f"precision at 1 is {precision:.1%} on {held_out:,} held out"
    log.info(f"rotated {len(moved):,} words on {len(anchors):,} anchors; {score}")
    return Alignment(moved, rotation, len(anchors), held_out, precision)
