import gzip
import hashlib
import logging

import numpy as np
import pytest

from tests.text.corpora import C, reference_vocabulary, saved, split_lines, zipf_text
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.options.corpus import RunOptions, TextOptions, VocabOptions
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.documents.encoding import line_ids
from wordvec_cli.text import blocks, token_ids
from wordvec_cli.text.sources import find_sources
from wordvec_cli.text.token_ids import read_ids, read_token_ids

pytestmark = pytest.mark.usefixtures("folder")

DATA = b"\n\nrare\n" + zipf_text(3000)


def on_threads(paths, threads):
    return find_sources(paths).read_as(TextOptions(), RunOptions(threads=threads))


def reading(paths, vocabulary=None, threads=1):
    return read_token_ids(on_threads(paths, threads), vocabulary, VocabOptions())


def vocabulary_of(counts):
    return Vocabulary(list(counts), np.array(list(counts.values())))


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100)
    monkeypatch.setattr(token_ids, "IDS_AT_ONCE", 7)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("threads", [1, 7])
@pytest.mark.parametrize("with_vocabulary", [False, True])
@pytest.mark.parametrize("route", ["file", "halves", "archive"])
def test_every_route_gives_the_same_ids(route, with_vocabulary, threads):
    counts = reference_vocabulary(DATA, 5)
    numbers = {word: number for number, word in enumerate(counts)}
    lines = [[numbers[token] for token in line if token in numbers] for line in split_lines(DATA)]
    expected = np.array([entry for line in lines if line for entry in (*line, -1)], np.int32)
    middle = DATA.index(b"\n", len(DATA) // 2)
    files = {
        "file": [DATA],
        "halves": [DATA[:middle], b"", DATA[middle + 1 :]],
        "archive": [gzip.compress(DATA)],
    }
    paths = [saved(f"c{number}", data) for number, data in enumerate(files[route])]

    with reading(paths, vocabulary_of(counts) if with_vocabulary else None, threads) as ids:
        assert read_ids(ids.store, 0, ids.length).tolist() == expected.tolist()
        assert ids.vocabulary.words == list(counts)
        assert ids.occurrences.tolist() == ids.vocabulary.counts.tolist() == list(counts.values())
        assert ids.digest() == hashlib.sha256(expected.tobytes()).hexdigest()


@pytest.mark.parametrize(
    ("counts", "warns"),
    [
        ({"a": 3 * 10**9, "b": 2 * 10**9, "c": 10**9}, False),
        ({"c": 50, "a": 150}, False),
        ({"a": 150, "b": 100, "c": 50, "A": 200}, True),
    ],
)
def test_counts_that_disagree_get_a_warning(caplog, counts, warns):
    with caplog.at_level(logging.WARNING), reading(saved("c", C), vocabulary_of(counts)) as ids:
        assert ids.occurrences.tolist() == [C.count(word.encode()) for word in counts]
    assert ("`lowercase`" in caplog.text) == warns


def test_a_vocabulary_with_none_of_the_words():
    with pytest.raises(WordvecError, match="c: has none"), reading(saved("c", C), vocabulary_of({"z": 1})):
        pass


@pytest.mark.usefixtures("small_blocks")
def test_lines_are_kept_for_encoding():
    lines, words = split_lines(DATA), ["wé1", "no such word", "rare", "wé1"]
    saved("c", DATA)
    expected = [entry for line in lines for entry in [*({"wé1": 0, "rare": 2}.get(t, -2) for t in line), -1]]
    assert np.concatenate(list(line_ids(on_threads("c", 2), words))).tolist() == expected
