"""A linear classifier of documents, and its file."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from wordvec_cli.core.arrays import Floats, Int32s, Int64s
from wordvec_cli.documents.collection import document_ends
from wordvec_cli.formats.tensors import checksum, open_container, require, write_container
from wordvec_cli.kernels.text.bags import SLOT_BITS, Bags, add_bags, find_pairs, weigh_terms
from wordvec_cli.kernels.text.interning import LINE_END
from wordvec_cli.streams import PathLike, check_path
from wordvec_cli.text.scanning import Tokens, WordCounter

KIND, FORMAT_VERSION = "classifier", 1


class Validation(NamedTuple):
    """A method's cross-validated accuracy and macro F1, with 95% intervals: Wilson's, and a bootstrap's."""

    method: str
    accuracy: float
    accuracy_low: float
    accuracy_high: float
    macro_f1: float
    macro_f1_low: float
    macro_f1_high: float


@dataclass(frozen=True, eq=False, repr=False)
class Terms:
    """A classifier's features: `words`, and then the pairs of adjacent words that hash to `pair_slots`."""

    words: list[str]
    pair_slots: Int32s
    idf: Floats

    @cached_property
    def _tables(self) -> tuple[WordCounter, Int32s]:
        pair_terms = np.full(1 << SLOT_BITS, -1, np.int32)
        pair_terms[self.pair_slots] = np.arange(len(self.words), len(self.idf))
        return WordCounter(self.words), pair_terms

    def bags(self, tokens: Tokens) -> Bags:
        """Return the TF-IDF weights of a block's documents. Threads may call it at once."""
        counter, pair_terms = self._tables
        ids, ends = counter.count(tokens)[tokens.ids], document_ends(tokens.block, tokens.ids == LINE_END)
        most = 2 * len(ids)
        bags = Bags(np.empty(len(ends) + 1, np.int64), np.empty(most, np.int32), np.empty(most, np.float32))
        find_pairs(ids, pair_terms, bags.rows)
        weigh_terms(ends, self.idf, np.append(np.zeros(len(self.idf), np.int32), np.int32(1)), bags)
        return Bags(bags.starts, bags.rows[: bags.starts[-1]], bags.weights[: bags.starts[-1]])


@dataclass(frozen=True, eq=False)
class Classifier:
    """A trained model. `weights` has a row for each term and then the bias, and a column for each label."""

    labels: list[str]
    validation: list[Validation]
    tokenizer: dict[str, Any]
    terms: Terms = field(repr=False)
    weights: Floats = field(repr=False)

    def best_labels(self, tokens: Tokens) -> tuple[Int64s, Floats]:
        """Return the number of each document's likeliest label, and its probability."""
        bags = self.terms.bags(tokens)
        scores = np.tile(self.weights[-1], (len(bags.starts) - 1, 1))
        add_bags(bags, self.weights, scores)
        best = scores.argmax(axis=1)
        scores -= np.take_along_axis(scores, best[:, None], axis=1)
        return best, 1 / np.exp(scores, out=scores).sum(axis=1)

    def save(self, path: PathLike) -> None:
        """Write the model, for `classify(corpus, model=path)`."""
        arrays = {"weights": self.weights, "idf": self.terms.idf, "pair_slots": self.terms.pair_slots}
        arrays["words"] = np.frombuffer("\0".join(self.terms.words).encode(), np.uint8)
        sizes = {"words": len(self.terms.words), "pairs": len(self.terms.pair_slots)}
        scores = {score.method: score[1:] for score in self.validation}
        meta = json.dumps({"labels": self.labels, **sizes, "validation": scores, "tokenizer": self.tokenizer})
        write_container(path, KIND, FORMAT_VERSION, arrays, meta=meta, crc32=checksum(meta, arrays))


def read_classifier(path: PathLike) -> Classifier:
    check_path(path, "model")
    # The kernels check no bounds, so every size is checked here.
    with open_container(path, KIND, FORMAT_VERSION) as (arrays, meta):
        words, labels = str(arrays["words"].data, "utf-8").split("\0"), list(map(str, meta["labels"]))
        slots, size = arrays["pair_slots"].astype(np.int32), len(words) + len(arrays["pair_slots"])
        terms = Terms(words, slots, arrays["idf"].astype(np.float32).reshape(size))
        weights = arrays["weights"].astype(np.float32).reshape(size + 1, len(labels))
        require(labels and all(words) and slots.ndim == 1 and not (slots >> SLOT_BITS).any())
        scores = [Validation(method, *values) for method, values in dict(meta["validation"]).items()]
        return Classifier(labels, scores, dict(meta["tokenizer"]), terms, weights)
