"""Removing a bias from vectors."""

from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits

from wordvec_cli.api.bias_lists import in_language_of, read_axis_lists
from wordvec_cli.api.vector_files import as_vectors, check_vector_output, save_vectors
from wordvec_cli.api.vectors import Vectors
from wordvec_cli.core.options.fairness import DebiasOptions
from wordvec_cli.core.options.vector_files import ReadOptions, WriteOptions
from wordvec_cli.core.report import log
from wordvec_cli.fairness.axis import find_axis
from wordvec_cli.fairness.lexicon import short
from wordvec_cli.fairness.removal import Debiased, remove_bias
from wordvec_cli.streams import PathLike, check_one_standard_input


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
    """
    options = DebiasOptions.given(options)
    check_one_standard_input(vectors, *options.lists().values())
    if output is not None:
        check_vector_output(output, write, inputs=options.lists().values(), source=vectors)
    lists, built_in = read_axis_lists(options, options.equalize)
    vectors = as_vectors(vectors, read)
    lists, built_in = in_language_of(vectors, lists, built_in, options)
    with threadpool_limits(1):  # how BLAS splits a sum among threads would show in the last digits
        axis = find_axis(vectors, lists, options, options.components)
        result = remove_bias(vectors, axis, options)
    if vectors.subwords is not None:
        log.warning(
            f"{vectors.name}: left out the n-grams, since vectors built from them would keep the bias"
        )

    record = _record(options, vectors.meta.get("debias")) | {"axis": built_in, "components": len(axis.basis)}
    debiased = Vectors.of(result.vectors.described({**vectors.meta, "debias": record}))
    result = replace(result, vectors=debiased)
    del vectors  # the writer may use its memory
    if output is not None:
        save_vectors(debiased, output, write)
    _say_what_was_done(result, options, on_listed_words=len(axis.measured) > 0)
    return result


def _record(options: DebiasOptions, previous: object) -> dict[str, Any]:
    """This run's options, and under "earlier" those of the runs before it, the first one first."""
    values = {
        name: "given in Python" for name, value in options.lists().items() if not isinstance(value, str)
    }
    record = vars(options) | values
    if isinstance(previous, dict):
        earlier = previous.get("earlier")
        last = {name: value for name, value in previous.items() if name != "earlier"}
        record["earlier"] = [*earlier, last] if isinstance(earlier, list) else [last]
    return record


def _say_what_was_done(result: Debiased, options: DebiasOptions, on_listed_words: bool) -> None:
    direction = result.direction
    log.info(
        f"direction {' - '.join(map(short, direction.groups))}, by {direction.method}: "
        f"{direction.pairs_used} of {direction.pairs_given} {direction.rows_are} used, "
        f"{direction.variance_explained:.1%} of their variance explained"
    )
    log.info(
        f"{options.method}: {result.neutralized + result.equalized:,} words changed "
        f"({result.neutralized:,} neutralized, {result.equalized:,} equalized), {result.kept:,} kept"
    )
    if result.measured:
        listed = "neutral professions" if options.words is None else "listed words"
        log.info(
            f"DirectBias over {result.measured:,} {listed if on_listed_words else 'neutral words'}: "
            f"{result.direct_bias_before:.4f} before, {result.direct_bias_after:.4f} after"
        )
