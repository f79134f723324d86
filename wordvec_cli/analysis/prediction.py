"""Predicts which words occur with others, from a model's input and context vectors."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wordvec_cli.analysis.lookup import Lookup
from wordvec_cli.analysis.search import several
from wordvec_cli.core.arrays import Floats, Int64s, best_first, row_ranges
from wordvec_cli.core.messages import QueryError, WordvecError
from wordvec_cli.core.options.queries import PredictOptions
from wordvec_cli.core.storage import stored_values
from wordvec_cli.core.vectors import Answer, Contexts, WordVectors, word_list

SCORES_AT_ONCE = 4 << 20


def require_contexts(vectors: WordVectors) -> Contexts:
    if vectors.contexts is None:
        raise WordvecError(
            f"{vectors.name}: has no context vectors; train with --keep-contexts or --preset items, "
            "and write a .safetensors file"
        )
    return vectors.contexts


def logits(vectors: WordVectors, queries: Sequence[list[int] | Int64s], popularity: float) -> Floats:
    """Score every word for each query of rows. The softmax of a query's scores gives its probabilities.

    The product is in float64, so that the batch's size and BLAS's threads do not show in float32.
    """
    inputs, outputs, biases = require_contexts(vectors)
    stored_values(inputs)
    scores = np.empty((len(queries), len(vectors)), np.float32)
    with np.errstate(all="ignore"):
        means = np.array([inputs[np.asarray(rows)].mean(axis=0, dtype=np.float64) for rows in queries])
        for block in row_ranges(len(vectors), vectors.dim):
            scores[:, block] = means @ outputs[block].T + biases[block] @ [1 - popularity, popularity]
    if not np.isfinite(scores).all():
        raise WordvecError(f"{vectors.name}: its context vectors are damaged; get a whole copy")
    return scores


class Predictor:
    """Lists the words most likely to occur with a query's. `among` has the rows that may be answers."""

    def __init__(self, lookup: Lookup, options: PredictOptions, among: list[int] | None = None) -> None:
        require_contexts(lookup.vectors)
        self.lookup, self.vectors, self._options = lookup, lookup.vectors, options
        self._allowed = np.zeros(len(self.vectors), np.bool_)
        self._allowed[slice(None) if among is None else among] = True
        self._allowed[options.top or len(self.vectors) :] = False

    def predict(self, words: str | Iterable[str]) -> list[Answer]:
        """Return `(word, probability)` tuples, best first."""
        return self.predict_each([words])[0]

    def predict_each(self, queries: Iterable[str | Iterable[str]]) -> list[list[Answer]]:
        """`predict` for each word or list of words, by one matrix product."""
        return list(self.answers([self.query(words) for words in several(queries)]))

    def query(self, words: str | Iterable[str]) -> list[int]:
        """Return the distinct rows of a query's words. N-grams cannot stand in, as they have no inputs."""
        spelled = {word: self.lookup.spelled(word) for word in word_list(words, "the query")}
        if missing := [word for word, tokens in spelled.items() if None in tokens.values()]:
            raise self.lookup.error(dict.fromkeys(missing, False))
        if not spelled:
            raise QueryError(f"{self.vectors.name}: the query is empty; give a word")
        for word, tokens in spelled.items():
            self.lookup.note(word, tokens)
        return sorted({row for tokens in spelled.values() for row in tokens.values() if row is not None})

    def answers(self, queries: Sequence[list[int]]) -> Iterator[list[Answer]]:
        from threadpoolctl import threadpool_limits

        for batch in row_ranges(len(queries), len(self.vectors), SCORES_AT_ONCE):
            with threadpool_limits(self._options.threads):
                scores = logits(self.vectors, queries[batch], self._options.popularity)
            for rows, own in zip(queries[batch], scores, strict=True):
                allowed = self._allowed.copy()
                allowed[rows] &= self._options.keep_query_words
                chances = np.exp(own - own.max(), dtype=np.float64)
                chances /= chances.sum()
                best = best_first(chances, np.flatnonzero(allowed), self._options.count)
                yield [Answer(self.vectors.words[row], float(chances[row])) for row in best]
