"""Turn vectors into others: rotated, with fewer words or dimensions, or in another format."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from threadpoolctl import threadpool_limits

from wordvec_cli.analysis.alignment import find_anchors, fit_rotation, paired_rows, reduced, transformed
from wordvec_cli.analysis.search import require_contexts
from wordvec_cli.api.vectors import Vectors, as_vectors, check_vector_output, storable, vector_inputs
from wordvec_cli.core.arrays import Floats
from wordvec_cli.core.messages import OptionError, WordvecError, log, quoted, quoted_list
from wordvec_cli.core.options.base import ThreadOptions, whole_number
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.vectors import word_list
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.lists import ListSource, source_name
from wordvec_cli.formats.vectors.saving import output_format
from wordvec_cli.formats.vocabulary import read_listed_words, without_counts
from wordvec_cli.formats.word_lists import read_pairs, read_words
from wordvec_cli.streams import PathLike, check_one_standard_input, is_path, output_name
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
    read: ReadOptions = ReadOptions(),
    write: WriteOptions = WriteOptions(),
    run: ThreadOptions = ThreadOptions(),
) -> Alignment:
    """Rotate `source` onto `target`, on their shared words or on `pairs` of a source and a target word.

    N-grams and context vectors are rotated too, unless `output` is of a format that cannot hold them.
    """
    threads = thread_count(run.threads)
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
        moved.save(output, write, threads=threads)
    score = "too few to hold any out"
    if precision is not None:
        score = f"precision at 1 is {precision:.1%} on {held_out:,} held out"
    log.info(f"rotated {len(moved):,} words on {len(anchors):,} anchors; {score}")
    return Alignment(moved, rotation, len(anchors), held_out, precision)


def shrink_vectors(
    vectors: Vectors | PathLike,
    *,
    dim: int | None = None,
    words: ListSource | Vocabulary | None = None,
    read: ReadOptions = ReadOptions(),
) -> Vectors:
    """Keep only `words`, in the vectors' order, and then only the `dim` principal components of those.

    `words` is a list or a vocabulary, as a file or as a value. N-grams are kept, and projected too.
    Context vectors are kept, unless `dim` is lowered.
    """
    check_one_standard_input(vectors, words)
    dim, wanted = whole_number(dim, "dim"), listed_words(words)
    return _shrunk(as_vectors(vectors, read), dim, wanted, words)


def convert_vectors(
    source: Vectors | PathLike,
    output: PathLike,
    reading: ReadOptions = ReadOptions(),
    writing: WriteOptions = WriteOptions(),
    *,
    top: int | None = None,
    dim: int | None = None,
    words: ListSource | Vocabulary | None = None,
    part: Literal["inputs", "contexts"] | None = None,
    threads: int | None = None,
) -> None:
    """Write the vectors of one file, or its first `top` rows, to another. The two may be the same file.

    `dim` and `words` are those of `shrink_vectors`. `part` writes the kept input or context vectors alone.
    """
    top, dim = whole_number(top, "top"), whole_number(dim, "dim")
    if part not in (None, "inputs", "contexts"):
        raise OptionError(f"--part must be inputs or contexts, not {quoted(part)}")
    same_words = top is None and words is None
    check_vector_output(output, writing, inputs=[words], source=source, same_words=same_words)
    check_one_standard_input(source, words)
    wanted = listed_words(words)
    vectors = as_vectors(source, reading, top, threads)
    if part is not None:
        inputs, outputs, _ = require_contexts(vectors)
        rows, meta = inputs if part == "inputs" else outputs, {**vectors.meta, "part": part}
        vectors = Vectors(vectors.words, rows, None, vectors.name, meta, vectors.counts)
    if top is not None and len(vectors) > top:
        vectors = vectors.taking(range(top))
    vectors = _shrunk(vectors, dim, wanted, words)
    vectors.save(output, writing, threads=threads)
    name = output_format(output, writing)
    log.info(f"wrote {len(vectors):,} words of {vectors.dim} dimensions to {output_name(output)}, as {name}")


def listed_words(words: ListSource | Vocabulary | None) -> list[str] | None:
    if words is None:
        return None
    if isinstance(words, Vocabulary | Vectors):
        return words.words
    if is_path(words):
        return read_listed_words(words)
    if isinstance(words, Mapping) and all(isinstance(count, Real) for count in words.values()):
        return word_list(words, "words")
    return read_words(words)


def _shrunk(vectors: Vectors, dim: int | None, wanted: list[str] | None, source: object) -> Vectors:
    if dim is not None and dim > vectors.dim:
        raise OptionError(f"--dim must be at most {vectors.dim}, which {vectors.name} has, not {dim:,}")
    if wanted is not None:
        vectors = vectors.taking(listed_rows(vectors, wanted, source, "words"))
    return vectors if dim is None or dim == vectors.dim else Vectors.of(reduced(vectors, dim))


def listed_rows(vectors: Vectors, words: list[str], source: object, name: str) -> list[int]:
    """Return the rows of the words read from `source`, in order, with a warning for those that have none."""
    name = source_name(source, name)
    words = without_counts(words, vectors.__contains__) if is_path(source) else words
    rows, missing = vector_index(vectors).rows(words)
    if not rows:
        raise WordvecError(f"{name}: no word is in {vectors.name}; missing: {quoted_list(missing)}")
    if missing:
        found = len(words) - len(missing)
        log.warning(f"{name}: {found:,} of {len(words):,} words found; missing: {quoted_list(missing)}")
    return sorted(rows)
