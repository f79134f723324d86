"""Search an index by BM25, by vectors, or by both. Nothing here loads Numba."""

import re
from bisect import bisect_left
from collections import Counter, namedtuple
from typing import Any, Literal, NamedTuple

import numpy as np
import Stemmer

from wordvec_cli.core.arrays import AnyArray, Floats, best_first, row_ranges, unit_rows
from wordvec_cli.core.messages import QueryError, log, quoted, quoted_list, wrong_type
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.core.options.documents import RankOptions, SearchOptions
from wordvec_cli.core.spelling import respelled
from wordvec_cli.core.storage import check_unchanged
from wordvec_cli.formats.index import UNIT_LENGTH, Strings, read_index
from wordvec_cli.formats.tensors import checking
from wordvec_cli.streams import PathLike, check_path, input_name
from wordvec_cli.text.query_words import query_tokens

Rank = Literal["both", "words", "vectors"]

_K1, _B = 1.2, 0.75
_MOST_BURSTINESS = 3
# These two count in standard deviations of the words' score.
_VECTOR_WEIGHT, _ALL_TERMS_BONUS = 0.5, 3
_FEEDBACK_DOCUMENTS = 5
_TERMS_OF_A_DOCUMENT = 50
_QUERY_LENGTH = 1024
_PASSAGE, _BEFORE_MATCH = 200, 40  # characters


class _Query(NamedTuple):
    weights: dict[int, float]  # by term
    vector: Floats
    exact: list[int]  # the documents that alone have one of the words in this form


def stems(words: list[str], stemmer: str | None) -> list[str]:
    """Each word's Snowball stem, or the word itself if there is no stemmer or no stem."""
    found = Stemmer.Stemmer(stemmer, 0).stemWords(words) if stemmer else words
    return [stem or word for stem, word in zip(found, words, strict=True)]


def inverse_document_frequency(holders: AnyArray, documents: int) -> AnyArray:
    """BM25's weight for terms that this many of the documents have."""
    weights: AnyArray = np.log1p((documents - holders + 0.5) / (holders + 0.5))
    return weights


class Index:
    """An open search index. A hit is a named tuple of `fields`: id, score, the kept columns, and passage."""

    def __init__(self, path: PathLike) -> None:
        check_path(path, "the index")
        self.name, (self._arrays, meta) = input_name(path), read_index(path)
        self._terms, self._texts, self._ids, self._cells, self._forms = (
            Strings(self._arrays[name], self._arrays[f"{name}_stops"])
            for name in ("terms", "texts", "ids", "cells", "forms")
        )
        with checking(self.name):
            self._settings, self._stemmer = TextOptions(**meta["tokenizer"]).settings(), meta["stemmer"]
            stems([], self._stemmer)
            columns = [name + "_" * (name in ("id", "score", "passage")) for name in meta["columns"]]
        self._is_segmented = self._settings["tokenizer"] in ("ja", "zh")
        self.fields = ["id", "score", *columns, "passage"]
        self._hit: Any = namedtuple("Hit", self.fields, rename=True)  # type: ignore[misc]

    def __len__(self) -> int:
        return len(self._texts)

    def search(self, query: str, count: int = 10, rank: Rank = "both") -> list[Any]:
        """The documents that best match a query, best first."""
        if not isinstance(query, str):
            raise wrong_type("the query", "a string", query)
        return self._hits(query, None, count, rank)

    def like(self, id: str | int, count: int = 10, rank: Rank = "both") -> list[Any]:
        """The other documents that are most like the one with this id, best first."""
        number = int(id) - 1 if re.fullmatch("[0-9]{1,18}", str(id)) else None
        number = self._ids.find(str(id)) if self._ids else number
        if number is None or not 0 <= number < len(self):
            raise QueryError(
                f"{self.name}: has no document {quoted(id)}; its ids are like {quoted(self._id(0))}"
            )
        return self._hits(self._texts[number], number, count, rank)

    def _id(self, number: int) -> str:
        return self._ids[number] if self._ids else str(number + 1)

    def _hits(self, text: str, own: int | None, count: int, rank: Rank) -> list[Any]:
        count = SearchOptions(count=count).count
        rank = RankOptions(rank=rank).rank
        width = len(self.fields) - 3
        check_unchanged(self._arrays["vectors"])
        with checking(self.name), np.errstate(invalid="raise", divide="raise"):
            query = self._query(text.replace("\0", " "), own)
            scores, listed = self._scores(query, rank)
        if not listed.any():
            what = "vector for any" if rank == "vectors" else "document with any"
            asked = quoted(text) if own is None else f"the document {quoted(self._id(own))}"
            raise QueryError(f"{self.name}: has no {what} word of {asked}; try another query")
        if own is not None:
            listed[own] = False
        return [
            self._hit(
                self._id(number),
                float(scores[number]),
                *(self._cells[number * width + column] for column in range(width)),
                self._passage(number, query),
            )
            for number in best_first(scores, np.flatnonzero(listed), count).tolist()
        ]

    def _term(self, word: str) -> int | None:
        """The term id of the word's stem, or None if the index lacks it."""
        order, (stem,) = self._arrays["alphabetical"], stems([word], self._stemmer)
        place = bisect_left(order, stem, key=self._terms.__getitem__)
        return int(order[place]) if place < len(order) and self._terms[order[place]] == stem else None

    def _words(self, text: str) -> list[str]:
        text = text.encode(errors="replace").decode()
        if not self._is_segmented:
            return query_tokens(text, self._settings)
        # A word that stands alone may be cut otherwise than it was in a sentence, or by a user dictionary.
        words = []
        for piece in respelled(text, self._settings).split():
            words += query_tokens(piece, self._settings) if self._term(piece) is None else [piece]
        return words

    def _query(self, text: str, own: int | None) -> _Query:
        """Weigh the terms of a query, or of the document `own`."""
        words, found = Counter(self._words(text)), Counter[int]()
        numbers = {word: self._term(word) for word in words}
        for word, number in numbers.items():
            found.update({} if number is None else {number: words[word]})
        if found and own is None and (unknown := [word for word in words if numbers[word] is None]):
            log.warning(f"{self.name}: no document has {quoted_list(unknown)}")
        terms, times = np.array(list(found), np.int64), np.array(list(found.values()), np.float64)
        table, stops, size = self._arrays["term_vectors"], self._arrays["postings_stops"], len(self)
        damped, has_vector = 1 + np.log(times), terms < len(table)
        vector = unit_rows((damped[has_vector, None] * table[terms[has_vector]]).sum(axis=0))
        # A word that names a topic repeats in the documents that have it, so fewer have it than chance would
        # say (Church and Gale's residual IDF). This does the work of a stop list, in any language.
        holders = stops[terms + 1] - stops[terms]
        by_chance = -size * np.expm1(-self._arrays["term_counts"][terms] / size)
        burstiness = np.minimum(by_chance / np.maximum(holders, 1), _MOST_BURSTINESS)
        weights = (times if own is None else damped) * inverse_document_frequency(holders, size) * burstiness
        most = len(terms) if own is None else _TERMS_OF_A_DOCUMENT
        kept = best_first(weights, np.flatnonzero(holders), most)
        forms = [form for form in map(self._forms.find, words if own is None else ()) if form is not None]
        exact = self._arrays["form_documents"][forms].tolist()
        return _Query(dict(zip(terms[kept].tolist(), weights[kept].tolist(), strict=True)), vector, exact)

    def _scores(self, query: _Query, rank: Rank) -> tuple[AnyArray, AnyArray]:
        """Each document's score, and whether it may be listed."""
        has_vector = (self._arrays["lengths"] > 0) & query.vector.any()
        if rank == "vectors":
            return self._cosines(query.vector), has_vector
        bm25, matched = self._bm25(query)
        if rank == "words" or not query.vector.any():
            return bm25, matched > 0
        # Without the bonus, documents on the same topic would push down the one that a title names.
        words = _standardized(bm25) + np.float32(_ALL_TERMS_BONUS) * (matched == max(len(query.weights), 1))
        scores = words + _VECTOR_WEIGHT * _standardized(self._cosines(query.vector))
        best = best_first(scores, np.flatnonzero(has_vector), _FEEDBACK_DOCUMENTS)
        feedback = (self._arrays["vectors"][best] / np.arange(1, len(best) + 1)[:, None]).sum(axis=0)
        moved = unit_rows(query.vector + feedback / UNIT_LENGTH)
        return words + _VECTOR_WEIGHT * _standardized(self._cosines(moved)), has_vector

    def _bm25(self, query: _Query) -> tuple[AnyArray, AnyArray]:
        """Each document's score, and how many of the terms it has."""
        lengths, stops = self._arrays["lengths"], self._arrays["postings_stops"]
        scores, matched = np.zeros(len(self), np.float32), np.zeros(len(self), np.int32)
        per_token = _K1 * _B / lengths.mean()
        for term, weight in query.weights.items():
            own = slice(stops[term], stops[term + 1])
            holders, times = self._arrays["postings"][own], self._arrays["frequencies"][own]
            scores[holders] += weight * times / (times + _K1 * (1 - _B) + per_token * lengths[holders])
            matched[holders] += 1
        # A word that occurs once would be lost among the other forms of its stem.
        scores[[number for number in query.exact if matched[number] == len(query.weights)]] += scores.max()
        return scores, matched

    def _cosines(self, unit: Floats) -> Floats:
        # Products of small whole numbers are exact, so BLAS gives the same sums in any order.
        vectors, rounded = self._arrays["vectors"], np.rint(unit * _QUERY_LENGTH)
        dots = [vectors[part].astype(np.float32) @ rounded for part in row_ranges(len(self), len(unit))]
        return (np.concatenate(dots) / np.float32(UNIT_LENGTH * _QUERY_LENGTH)).clip(-1, 1)

    def _passage(self, number: int, query: _Query) -> str:
        """The short stretch of a document that has the most of the query's weight."""
        text = " ".join(self._texts[number].replace("\0", " ").split())
        if len(text) <= _PASSAGE:
            return text
        words = [] if self._is_segmented else list(set(re.findall(r"\w+", text)))
        spelled = stems([respelled(word, self._settings) for word in words], self._stemmer)
        forms = {self._terms[term]: {self._terms[term]} for term in query.weights}
        for word, stem in zip(words, spelled, strict=True):
            forms.get(stem, set()).add(word)
        places = []
        for term, spellings in forms.items():
            either = "|".join(map(re.escape, spellings))
            # The last kana of a Japanese word may be inflected.
            pattern = re.escape(re.sub("(?<=.)[うくぐすつぬぶむるい]$", "", term))
            pattern = pattern if self._is_segmented else rf"(?<!\w)(?:{either})(?!\w)"
            places.append(np.array([match.start() for match in re.finditer(pattern, text, re.I)], np.int64))
        starts = np.unique(np.concatenate([[0], *places]))
        gains = np.zeros(len(starts))
        for found, weight in zip(places, query.weights.values(), strict=True):
            gains += weight * (found.searchsorted(starts + _PASSAGE // 2) > found.searchsorted(starts))
        # Of equal stretches the first wins, and it begins at its first match.
        start = max(min(int(starts[gains.argmax()]) - _BEFORE_MATCH, len(text) - _PASSAGE), 0)
        stop, passage = start + _PASSAGE, text[start : start + _PASSAGE]
        passage = re.sub(r"^(\S{0,20} )?", "…", passage, count=1) if start else passage
        return re.sub(r"( \S{0,20})?$", "…", passage, count=1) if stop < len(text) else passage


def _standardized(scores: AnyArray) -> AnyArray:
    centered: AnyArray = scores - scores.mean()
    return centered / (centered.std() or 1)
