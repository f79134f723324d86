"""Smaller vectors: fewer words, fewer dimensions, or another format."""

import os
from collections.abc import Mapping
from numbers import Real

from wordvec_cli.analysis.reduction import principal_axes, projected
from wordvec_cli.api.vector_files import as_vectors, check_vector_output, save_vectors, whole_number
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.errors import OptionError, WordvecError
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions
from wordvec_cli.core.quoting import quoted_list
from wordvec_cli.core.report import log
from wordvec_cli.core.subwords import Subwords
from wordvec_cli.core.vectors import word_list
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.lists import ListSource, source_name
from wordvec_cli.formats.vectors.chosen_words import read_chosen_words
from wordvec_cli.formats.vectors.saving import output_format
from wordvec_cli.formats.word_lists import read_words
from wordvec_cli.streams import PathLike, check_one_standard_input, output_name
from wordvec_cli.text.query_words import word_lookup


def shrink_vectors(
    vectors: Vectors | PathLike,
    *,
    dim: int | None = None,
    words: ListSource | Vocabulary | None = None,
    read: ReadOptions | None = None,
) -> Vectors:
    """Keep only `words`, in the vectors' order, and then only the `dim` principal components of those.

    `words` is a list or a vocabulary, as a file or as a value. N-grams are kept, and projected too.
    """
    dim, wanted = whole_number(dim, "dim"), _wanted(words, vectors)
    return _shrunk(as_vectors(vectors, read), dim, wanted, source_name(words, "words"))


def convert_vectors(
    source: Vectors | PathLike,
    output: PathLike,
    reading: ReadOptions | None = None,
    writing: WriteOptions | None = None,
    *,
    top: int | None = None,
    dim: int | None = None,
    words: ListSource | Vocabulary | None = None,
    threads: int | None = None,
) -> None:
    """Write the vectors of one file, or its first `top` rows, to another. The two may be the same file.

    `dim` and `words` are those of `shrink_vectors`.
    """
    top, dim = whole_number(top, "top"), whole_number(dim, "dim")
    same_words = top is None and words is None
    check_vector_output(output, writing, inputs=[words], source=source, same_words=same_words)
    wanted = _wanted(words, source)
    vectors = as_vectors(source, reading, top, threads)
    if top is not None and len(vectors) > top:
        vectors = vectors.taking(range(top))
    vectors = _shrunk(vectors, dim, wanted, source_name(words, "words"))
    save_vectors(vectors, output, writing, threads=threads)
    name = output_format(output, WriteOptions.given(writing))
    log.info(f"wrote {len(vectors):,} words of {vectors.dim} dimensions to {output_name(output)}, as {name}")
    if vectors.subwords and name != "safetensors":
        log.info("left out the n-grams, which answer for unseen words; a .safetensors output keeps them")


def _wanted(words: ListSource | Vocabulary | None, vectors: object) -> list[str] | None:
    if words is None:
        return None
    if isinstance(words, Vocabulary | Vectors):
        return words.words
    if isinstance(words, str | os.PathLike):
        check_one_standard_input(words, vectors)
        return read_chosen_words(words)
    if isinstance(words, Mapping) and all(isinstance(count, Real) for count in words.values()):
        return word_list(words, "words")
    return read_words(words)


def _shrunk(vectors: Vectors, dim: int | None, wanted: list[str] | None, list_name: str) -> Vectors:
    if dim is not None and dim > vectors.dim:
        raise OptionError(f"--dim must be at most {vectors.dim}, which {vectors.name} has, not {dim:,}")
    if wanted is not None:
        vectors = _with_only(vectors, wanted, list_name)
    return vectors if dim is None or dim == vectors.dim else _reduced(vectors, dim)


def _with_only(vectors: Vectors, wanted: list[str], list_name: str) -> Vectors:
    lookup = word_lookup(vectors)
    kept: set[int] = set()
    missing = []
    for word in wanted:
        tokens = lookup.spelled(word)
        rows = [row for row in tokens.values() if row is not None]
        if len(rows) == len(tokens) == 1:
            kept.update(rows)
        else:
            missing.append(word)
    if not kept:
        raise WordvecError(f"{list_name}: no word is in {vectors.name}; missing: {quoted_list(missing)}")
    if missing:
        found = len(wanted) - len(missing)
        log.warning(f"{list_name}: {found:,} of {len(wanted):,} words found; missing: {quoted_list(missing)}")
    return vectors.taking(sorted(kept))


def _reduced(vectors: Vectors, dim: int) -> Vectors:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # BLAS rounds differently at each thread count
        axes, share = principal_axes(vectors.stored, dim)
        matrix, ngrams = projected(vectors.stored, axes), vectors.subwords
        if ngrams is not None:
            ngrams = Subwords(ngrams.shortest, ngrams.longest, projected(ngrams.stored, axes))
    log.info(f"{dim} of {vectors.dim} dimensions keep {share:.1%} of the variance")
    meta = {**vectors.meta, "reduced_from": vectors.meta.get("reduced_from", vectors.dim)}
    return Vectors(vectors.words, matrix, ngrams, vectors.name, meta, vectors.counts)
