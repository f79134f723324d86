"""Removing a bias from vectors."""

from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from wordvec_cli.api.vector_files import as_vectors, check_vector_output, save_vectors
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.options.fairness import DebiasOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions
from wordvec_cli.fairness.axis import find_axis
from wordvec_cli.fairness.lexicon import Lexicon
from wordvec_cli.fairness.removal import Removal, remove_bias
from wordvec_cli.formats.axes import in_language_of, read_axis_lists
from wordvec_cli.streams import PathLike, check_one_standard_input
from wordvec_cli.text.query_words import vector_index


@dataclass(frozen=True, kw_only=True)
class Debiased(Removal):
    """The new vectors, and what was done to make them."""

    vectors: Vectors


def debias(
    vectors: Vectors | PathLike,
    output: PathLike | None = None,
    *,
    options: DebiasOptions | None = None,
    read: ReadOptions | None = None,
    write: WriteOptions | None = None,
) -> Debiased:
    """Remove a bias, by default gender bias, and write the result to `output` if that is given.

    The words keep their order, and `vectors` is not changed. The new vectors are the result's `.vectors`.
    Several axes, as in `axis=["gender", "race"]`, are removed together.
    """
    options = DebiasOptions.given(options)
    check_one_standard_input(vectors, *options.lists().values())
    if output is not None:
        check_vector_output(output, write, inputs=options.lists().values(), source=vectors)
    lists = read_axis_lists(options, options.equalize)
    vectors = as_vectors(vectors, read)
    lexicon, lists = Lexicon(vectors, vector_index(vectors)), in_language_of(vectors, lists, options)
    with threadpool_limits(1):  # how BLAS splits a sum among threads would show in the last digits
        axes = [find_axis(lexicon, one, options, options.components) for one in lists]
        changed, removal = remove_bias(axes, options)
    del vectors, lexicon, axes  # the writer may use their memory
    result = Debiased(vectors=Vectors.of(changed), **vars(removal))
    if output is not None:
        save_vectors(result.vectors, output, write)
    return result
