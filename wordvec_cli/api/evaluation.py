"""Scoring vectors on analogy and similarity sets, and on held-out lines."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from wordvec_cli.analysis.evaluation import Evaluation, Evaluator
from wordvec_cli.api.vectors import Vectors, as_vectors
from wordvec_cli.core.messages import log, wrong_type
from wordvec_cli.core.options.base import flag_of
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.core.options.queries import ANALOGY_SETS, SIMILARITY_SETS, EvaluationOptions
from wordvec_cli.core.options.vector_files import ReadOptions
from wordvec_cli.formats.lists import ListSource, file_or_built_in, one_or_several
from wordvec_cli.formats.word_lists import read_questions, read_rated_pairs
from wordvec_cli.streams import PathLike, check_one_standard_input, input_name, is_path

if TYPE_CHECKING:
    from wordvec_cli.text.sources import Corpus

Items = TypeVar("Items")

_BUILT_IN = Path(__file__).parents[1] / "resources" / "evaluation"


def evaluate(
    vectors: Vectors | PathLike,
    *,
    analogies: ListSource = (),
    similarity: ListSource = (),
    held_out: "Corpus | None" = None,
    options: EvaluationOptions = EvaluationOptions(),
    text: TextOptions = TextOptions(),
    read: ReadOptions = ReadOptions(),
    run: RunOptions = RunOptions(),
) -> Evaluation:
    """Score vectors on the sets given, or on all the built-in ones if none is.

    A set is a file or a built-in name: `google` for analogies; `wordsim353`, `men` or `jwsd` for similarity.
    Results are under those names, as in `evaluate("v.txt").analogies["google"].accuracy`.
    A set may be a value too: `(a, b, c, d)` rows, found under "questions", or `(a, b, score)` under "pairs".
    `held_out` is a corpus that training did not see, for `.held_out["all"].hit_rate`.
    """
    sets: dict[str, Any] = {"analogies": analogies, "similarity": similarity, "held_out": held_out}
    return evaluate_each([vectors], **sets, options=options, text=text, read=read, run=run)[0]


def evaluate_each(
    sources: Sequence[Vectors | PathLike],
    *,
    analogies: ListSource = (),
    similarity: ListSource = (),
    held_out: "Corpus | None" = None,
    options: EvaluationOptions = EvaluationOptions(),
    text: TextOptions = TextOptions(),
    read: ReadOptions = ReadOptions(),
    run: RunOptions = RunOptions(),
) -> list[Evaluation]:
    """`evaluate` for several files, with the sets read once and one file in memory at a time."""
    if is_path(sources) or isinstance(sources, Vectors) or not isinstance(sources, Iterable):
        raise wrong_type("sources", "a list of paths or Vectors", sources)
    analogies, similarity = _listed_sets(analogies, "analogies"), _listed_sets(similarity, "similarity")
    sources = list(sources)
    check_one_standard_input(*sources, *analogies, *similarity, held_out)
    for name, value in text.explicit.items() if held_out is None else ():
        if name in ("encoding", "errors"):  # with no corpus, they can only mean the vectors
            read = replace(read, **{name: value})
        else:
            log.warning(f"{flag_of(name)} has no effect without --held-out")
    for name in ("case", "method", "keep_query_words") if held_out is not None else ():
        if name in options.explicit and not (analogies or similarity):
            log.warning(f"{flag_of(name)} has no effect on --held-out")
    if analogies or similarity or held_out is not None:
        questions = _read_sets(analogies, ANALOGY_SETS, read_questions, "questions")
        pairs = _read_sets(similarity, SIMILARITY_SETS, read_rated_pairs, "pairs")
    else:
        questions = {name: read_questions(_BUILT_IN / f"{name}.txt") for name in ANALOGY_SETS}
        pairs = {name: read_rated_pairs(_BUILT_IN / f"{name}.txt") for name in SIMILARITY_SETS}

    def score(source: Vectors | PathLike) -> Evaluation:
        vectors = as_vectors(source, read, (options.top if lines is None else options.held_out_top) or None)
        evaluator = Evaluator(vectors, options)
        rates = [{}, {}] if lines is None else lines.score(vectors, options)
        return Evaluation(
            name=vectors.name,
            words=len(evaluator.matrix if questions or pairs else vectors),
            dim=vectors.dim,
            analogies={name: evaluator.analogies(items) for name, items in questions.items()},
            similarity={name: evaluator.similarity(items) for name, items in pairs.items()},
            held_out=rates[0],
            commonest=rates[1],
        )

    with ExitStack() as stack:
        lines = None
        if held_out is not None:
            from wordvec_cli.text.held_out import HeldOutCorpus

            lines = HeldOutCorpus(held_out, text, run, stack)
        return [score(source) for source in sources]


def _listed_sets(asked: Any, name: str) -> list[ListSource]:
    accepted = "a path, a built-in set's name, a list of rows, or a list of these"
    is_keyed = hasattr(asked, "items")  # a Series too is one set, like a mapping
    return [asked] if is_keyed else one_or_several(() if asked is None else asked, _is_row, name, accepted)


def _is_row(item: object) -> bool:
    """Tell a set's row, whose cells are words and numbers, from a whole set."""
    if is_path(item) or any(hasattr(item, mark) for mark in ("read", "columns")):
        return False
    cells = item.values() if isinstance(item, Mapping) else item if isinstance(item, Collection) else ()
    return all(isinstance(cell, str | bytes) or not isinstance(cell, Collection) for cell in cells)


def _read_sets(
    asked: Sequence[ListSource], built_in: Sequence[str], read: Callable[[ListSource], Items], unnamed: str
) -> dict[str, Items]:
    sets, files = dict[str, Items](), {name: _BUILT_IN / f"{name}.txt" for name in built_in}
    for source in asked:
        numbered = chain([unnamed], (f"{unnamed} {number}" for number in count(2)))
        name = input_name(source) if is_path(source) else next(one for one in numbered if one not in sets)
        sets[name] = read(file_or_built_in(source, files, "set"))
    return sets
