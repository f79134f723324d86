"""Load and save vectors, in any format."""

from wordvec_cli.core.errors import OptionError, WordvecError, wrong_type
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.core.report import log
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.formats.vectors.loading import read_vectors
from wordvec_cli.streams import PathLike, output_name


def load_vectors(
    path: PathLike, options: ReadOptions | None = None, *, top: int | None = None, threads: int | None = None
) -> Vectors:
    """Read vectors from a file, a pipe or `-`, compressed or not. The content decides the format.

    `top` reads only that many rows from the start, which are the most frequent words in most files.
    """
    if top is not None and top < 1:
        raise OptionError(f"--top must be at least 1, not {top}")
    return read_vectors(path, ReadOptions.given(options), top, thread_count(threads))


def as_vectors(source: Vectors | PathLike, read: ReadOptions | None, top: int | None = None) -> Vectors:
    return source if isinstance(source, Vectors) else load_vectors(source, read, top=top)


def check_vector_output(path: PathLike, options: WriteOptions | None = None) -> None:
    """Fail now, before any work, if `save_vectors` could not write there."""
    from wordvec_cli.formats.vectors.saving import check_destination

    check_destination(path, WriteOptions.given(options))


def save_vectors(
    vectors: Vectors, path: PathLike, options: WriteOptions | None = None, *, threads: int | None = None
) -> None:
    """Write vectors whole or not at all. The suffix picks the format and the compression.

    Only `.safetensors` keeps n-grams. The other formats keep `vectors.meta` in `PATH.meta.json`.
    """
    from wordvec_cli.formats.vectors.saving import write_vectors

    if not isinstance(vectors, Vectors):
        raise wrong_type("vectors", "Vectors(words, matrix)", vectors)
    if not vectors:
        raise WordvecError(f"{vectors.name}: no words, so there is nothing to write")
    write_vectors(vectors, path, WriteOptions.given(options), thread_count(threads))


def convert_vectors(
    source: PathLike,
    output: PathLike,
    reading: ReadOptions | None = None,
    writing: WriteOptions | None = None,
    *,
    top: int | None = None,
    threads: int | None = None,
) -> None:
    """Write the vectors of one file, or its first `top` rows, to another. The two may be the same file."""
    from wordvec_cli.formats.vectors.saving import output_format

    check_vector_output(output, writing)
    vectors = load_vectors(source, reading, top=top, threads=threads)
    save_vectors(vectors, output, writing, threads=threads)
    name = output_format(output, WriteOptions.given(writing))
    log.info(f"wrote {len(vectors):,} words of {vectors.dim} dimensions to {output_name(output)}, as {name}")
    if vectors.subwords and name != "safetensors":
        log.info("left out the n-grams, which answer for unseen words; a .safetensors output keeps them")
