"""Reads documents with their labels, learns a classifier from them, and applies it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from wordvec_cli.core.arrays import AnyArray, Int64s
from wordvec_cli.core.messages import WordvecError, log, quoted, quoted_list
from wordvec_cli.core.options.corpus import VocabOptions
from wordvec_cli.core.options.documents import DocumentOptions
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.documents.classifier import Classifier
from wordvec_cli.documents.collection import Documents, OpenSources, document_ends, document_stops
from wordvec_cli.documents.learning import train_for_documents
from wordvec_cli.kernels.text.interning import LINE_END
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.scanning import Tokens, count_words, scan
from wordvec_cli.text.sources import Sources

MAX_LABELS = 1_000
_MOST_WORDS, _MOST_OUTSIDE_WORDS = 500_000, 50_000
_FASTTEXT_LABEL = re.compile(rb"__label__(\S+)")
_EXAMPLES, _EXAMPLE_CHARACTERS = 5, 200


class Flip(NamedTuple):
    id: str
    label: str
    swapped_label: str
    text: str


class SwapCheck(NamedTuple):
    """How many texts have a paired word, and how many of those get another label once it is exchanged."""

    texts: int
    flipped: int
    examples: list[Flip]


def open_labelled(sources: Sources, label: str | None, options: DocumentOptions) -> OpenSources:
    """Open a corpus as blocks that end where documents do, and have the columns "id" and "label"."""
    documents = Documents(options.id)
    documents.columns.append(("--label", label))
    corpus = documents.reading(sources, options.per_file)
    return replace(corpus, opened=_whole_documents(corpus.opened, documents.id_column, label))


def _whole_documents(blocks: Iterable[Block], id_column: str, label_field: str | None) -> Iterator[Block]:
    begun, number = [], 1
    for block in blocks:
        if not len(ends := document_stops(block)):
            begun.append(block.data)
            continue
        head = b"".join(begun)
        data, begun = head + block.data[: ends[-1]], [block.data[ends[-1] :]]
        ids = block.columns.get(id_column) or list(map(str, range(number, number + len(ends))))
        labels = [cell.strip() for cell in block.columns[label_field]] if label_field else [""] * len(ends)
        if block.row_ends is not None:
            block = replace(block, row_ends=block.row_ends + head.count(b"\n"))
        if not label_field and b"__label__" in data:
            spans = pairwise([0, *document_stops(replace(block, data=data)).tolist()])
            found = [_FASTTEXT_LABEL.findall(data, start, end) for start, end in spans]
            if several := [at for at, names in enumerate(found) if len(names) > 1]:
                raise WordvecError(f"{block.place(several[0])}: has several labels; give a text only one")
            labels, data = [b"".join(names).decode() for names in found], _FASTTEXT_LABEL.sub(b"", data)
        yield replace(block, data=data, columns={"id": ids, "label": labels})
        number += len(ends)


def _has_label(block: Block) -> AnyArray:
    return np.array(list(map(bool, block.columns["label"])), bool)


def learn(corpus: OpenSources, vectors: WordVectors | None) -> Classifier:
    """Fit a classifier to the labelled documents. Without `vectors`, train some on all the documents."""
    from wordvec_cli.documents.fitting import choose_terms, fit  # scikit-learn is slow to import

    given = [label for block in corpus.blocks() for label in block.columns["label"] if label]
    labels = _checked_labels(Counter(given), corpus.label)
    words = count_words(corpus, VocabOptions(min_count=1, max_vocab=_MOST_WORDS))[0].words
    if vectors is None:
        vectors = train_for_documents(corpus)
    else:  # Their common words count in later texts, even if this corpus lacks them.
        outside = (word for word in vectors.words[:_MOST_OUTSIDE_WORDS] if word and word.isprintable())
        words = list(dict.fromkeys([*words, *outside]))
    terms = choose_terms(words, lambda terms: scan(corpus, terms.bags))
    blocks = scan(corpus, lambda tokens: (terms.bags(tokens), _has_label(tokens.block)))
    numbers = {label: number for number, label in enumerate(labels)}
    with threadpool_limits(1):  # BLAS rounds differently at each thread count.
        weights, scores = fit(terms, vectors, blocks, np.array([numbers[label] for label in given]))
    if len(given) == sum(len(block.columns["id"]) for block in corpus.blocks()):
        log.info("every row has a label, so none is printed; --save keeps the model for other text")
    return Classifier(labels, scores, replace(corpus.text, swap=None).settings(), terms, weights)


def _checked_labels(counts: Counter[str], name: str) -> list[str]:
    labels, lone = sorted(counts), sorted(label for label in counts if counts[label] == 1)
    if not labels:
        raise WordvecError(f"{name}: no row has a label; name their field with --label, or give --model")
    if len(labels) == 1:
        raise WordvecError(f"{name}: the only label is {quoted(labels[0])}; label rows of another kind too")
    if len(labels) > MAX_LABELS:
        raise WordvecError(f"{name}: {len(labels):,} labels, past the limit of {MAX_LABELS:,}; check --label")
    single = f"{name}: a single row has the label {quoted_list(lone)}"
    if len(labels) - len(lone) < 2:
        raise WordvecError(f"{single}; give at least two labels two rows each")
    if lone:
        log.warning(f"{single}; such a label is hardly learnt and cannot be tested, so label more rows")
    if missing := [label for label in labels if label.lower() in ("na", "n/a", "nan", "null", "?")]:
        log.warning(f"{name}: {quoted(missing[0])} is taken as a label; for no label, leave the cell empty")
    return labels


class SwapChecker:
    """Counts the labels that flip when the words of `partners` are exchanged in a text."""

    def __init__(self, partners: dict[bytes, bytes]) -> None:
        self._partners, self._texts, self._flipped = partners, 0, 0
        self._examples: list[Flip] = []

    def add(self, tokens: Tokens, model: Classifier, best: Int64s, wanted: AnyArray) -> None:
        block, words = tokens.block, tokens.spelled.split(b" ")  # The last is empty, and LINE_END reaches it.
        paired = np.cumsum(np.array([word in self._partners for word in words])[tokens.ids])
        has_pair = np.diff(paired[document_ends(block, tokens.ids == LINE_END)], prepend=0) > 0
        spelled = b" ".join(self._partners.get(word, word) for word in words)
        swapped = model.best_labels(replace(tokens, spelled=spelled))[0]
        flips = np.flatnonzero(wanted & (swapped != best))
        self._texts += int((wanted & has_pair).sum())
        self._flipped += len(flips)
        for at in flips[: _EXAMPLES - len(self._examples)]:
            start, end = np.append(0, document_stops(block))[at : at + 2]
            text = " ".join(block.data[start:end].decode().replace("\0", " ").split())[:_EXAMPLE_CHARACTERS]
            names = model.labels[best[at]], model.labels[swapped[at]]
            self._examples.append(Flip(block.columns["id"][at], *names, text))

    def report(self) -> SwapCheck:
        """Return the counts, and say them on standard error."""
        if self._texts:
            share = f"{self._flipped:,} of the {self._texts:,} texts ({self._flipped / self._texts:.1%})"
            log.info(f"--check: the label flips in {share} that have a paired word")
        else:
            log.warning("--check: no classified text has a word to swap, so nothing was checked")
        for flip in self._examples:
            log.info("  {}: {} becomes {}: {}".format(*flip))
        return SwapCheck(self._texts, self._flipped, self._examples)


def predict(
    corpus: OpenSources, model: Classifier, skip_labelled: bool, checker: SwapChecker | None
) -> Iterator[Iterable[tuple[str, str, str]]]:
    """Yield for each block its documents' ids, labels and probabilities, as text."""
    names = np.array(model.labels, object)
    decimals = np.array([f"{number / 10_000:.4f}" for number in range(10_001)], object)
    for tokens, (best, probabilities) in scan(corpus, lambda one: (one, model.best_labels(one))):
        wanted = ~_has_label(tokens.block) if skip_labelled else np.ones(len(best), bool)
        if checker:
            checker.add(tokens, model, best, wanted)
        shown = decimals[(probabilities * 10_000).round().astype(int)]
        rows = zip(tokens.block.columns["id"], names[best].tolist(), shown.tolist(), strict=True)
        yield compress(rows, wanted.tolist())
