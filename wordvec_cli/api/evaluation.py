"""Scoring vectors on analogy and similarity sets."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from wordvec_cli.analysis.evaluation import Evaluation, Examiner
from wordvec_cli.api.vector_files import as_vectors
from wordvec_cli.core.errors import WordvecError
from wordvec_cli.core.options.evaluation import ANALOGY_SETS, SIMILARITY_SETS, EvaluationOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.core.vectors import Vectors
from wordvec_cli.formats.evaluation_sets import read_questions, read_rated_pairs
from wordvec_cli.streams import STANDARD, PathLike, input_name

Items = TypeVar("Items")

_BUILT_IN = Path(__file__).parents[1] / "resources" / "evaluation"


def evaluate(
    vectors: Vectors | PathLike,
    *,
    analogies: Sequence[PathLike] = (),
    similarity: Sequence[PathLike] = (),
    options: EvaluationOptions | None = None,
    read: ReadOptions | None = None,
) -> Evaluation:
    """Score vectors on the sets given, or on all the built-in ones if none is.

    A set is a file or a built-in name: `google` for analogies; `wordsim353`, `men` or `jwsd` for similarity.
    Results are under those names, as in `evaluate("v.txt").analogies["google"].accuracy`.
    """
    return evaluate_each([vectors], analogies=analogies, similarity=similarity, options=options, read=read)[0]


def evaluate_each(
    sources: Sequence[Vectors | PathLike],
    *,
    analogies: Sequence[PathLike] = (),
    similarity: Sequence[PathLike] = (),
    options: EvaluationOptions | None = None,
    read: ReadOptions | None = None,
) -> list[Evaluation]:
    """`evaluate` for several files, with the sets read once and one file in memory at a time."""
    options = EvaluationOptions.given(options)
    everything = not analogies and not similarity
    questions = _read_sets(analogies, ANALOGY_SETS, read_questions, everything)
    pairs = _read_sets(similarity, SIMILARITY_SETS, read_rated_pairs, everything)

    def score(source: Vectors | PathLike) -> Evaluation:
        vectors = as_vectors(source, read, options.top or None)
        examiner = Examiner(vectors, options)
        return Evaluation(
            name=vectors.name,
            words=len(examiner.matrix),
            dim=vectors.dim,
            analogies={name: examiner.analogies(items) for name, items in questions.items()},
            similarity={name: examiner.similarity(items) for name, items in pairs.items()},
        )

    return [score(source) for source in sources]


def _read_sets(
    asked: Sequence[PathLike], built_in: Sequence[str], read: Callable[[PathLike], Items], everything: bool
) -> dict[str, Items]:
    if everything:
        return {name: read(_BUILT_IN / f"{name}.txt") for name in built_in}
    sets = {}
    for path in [asked] if isinstance(asked, str | os.PathLike) else asked:
        name = os.fspath(path)
        if name in built_in and not os.path.isfile(name):
            sets[name] = read(_BUILT_IN / f"{name}.txt")
        elif name == STANDARD or os.path.exists(name):
            sets[input_name(name)] = read(name)
        else:
            raise WordvecError(f"{name}: no such file; give a file or a built-in set: {', '.join(built_in)}")
    return sets
