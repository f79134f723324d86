"""Load and save vectors, in any format."""

import os
from collections.abc import Iterable

from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.errors import wrong_type
from wordvec_cli.core.options.base import Spec
from wordvec_cli.core.options.run import ThreadOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions
from wordvec_cli.formats.vectors.loading import read_vectors
from wordvec_cli.formats.vectors.word_list import word_lists_beside
from wordvec_cli.streams import PathLike, check_output, check_path, is_regular_file


def load_vectors(
    path: PathLike, options: ReadOptions | None = None, *, top: int | None = None, threads: int | None = None
) -> Vectors:
    """Read vectors from a file, a pipe or `-`, compressed or not. The content decides the format.

    `top` reads only that many rows from the start, which are the most frequent words in most files.
    """
    check_path(path, "path")
    top, threads = whole_number(top, "top"), ThreadOptions(threads=threads).threads
    return Vectors.of(read_vectors(path, ReadOptions.given(options), top, threads))


def as_vectors(
    source: Vectors | PathLike, read: ReadOptions | None, top: int | None = None, threads: int | None = None
) -> Vectors:
    if isinstance(source, Vectors):
        return source
    if not isinstance(source, str | os.PathLike):
        raise wrong_type("vectors", "a file's path or Vectors(words, matrix)", source)
    return load_vectors(source, read, top=top, threads=threads)


def save_vectors(
    vectors: Vectors, path: PathLike, options: WriteOptions | None = None, *, threads: int | None = None
) -> None:
    """Write vectors whole or not at all. The suffix picks the format and the compression.

    Only `.safetensors` keeps counts and n-grams. The other formats keep `vectors.meta` in `PATH.meta.json`.
    """
    if not isinstance(vectors, Vectors):
        raise wrong_type("vectors", "Vectors(words, matrix)", vectors)
    vectors.save(path, options, threads=threads)


def vector_inputs(*sources: object) -> list[object]:
    """For `check_output`: the files that these vectors are read from, word lists included."""
    paths = [source for source in sources if isinstance(source, str | os.PathLike)]
    return [*paths, *(beside for path in paths for beside in word_lists_beside(path))]


def check_vector_output(
    path: PathLike,
    options: WriteOptions | None = None,
    *,
    inputs: Iterable[object] = (),
    source: object = None,
    same_words: bool = True,
) -> None:
    """Fail now, before any work, if `save_vectors` could not write there, or would harm one of `inputs`.

    `source` is the vectors being rewritten, which `path` may replace. With `same_words`, the two may also
    share a word list, as `v.npy` and `v.npy.gz` do.
    """
    from wordvec_cli.formats.vectors.saving import check_destination

    check_path(path, "the output")
    inputs, sources = list(inputs), vector_inputs(source)
    matrix, *lists = check_destination(path, WriteOptions.given(options))
    if isinstance(source, str | os.PathLike) and is_regular_file(source) and is_regular_file(path):
        sources = [] if os.path.samefile(source, path) else sources
    check_output(matrix, inputs=[*inputs, *sources])
    for beside in lists:
        check_output(beside, inputs=[*inputs, *(sources[:1] if same_words else sources)])


def whole_number(value: int | None, name: str) -> int | None:
    """A keyword argument that is None or at least 1, checked as the flag of that name is."""
    checked: int | None = Spec(name, None, "", int, optional=True, minimum=1).checked(value)
    return checked
