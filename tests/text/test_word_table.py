import collections
import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.text.corpora import reference_vocabulary, zipf_text
from wordvec_cli.core.options.corpus import VocabOptions
from wordvec_cli.kernels.text.interning import LINE_END, UNKNOWN, renumber
from wordvec_cli.text.word_table import WordTable

# Words that differ only around the ends of the 8-byte pieces in which they are compared.
words = st.builds(
    lambda size, tail: "x" * size + tail,
    st.sampled_from([0, 6, 7, 14, 15, 16, 23, 90]),
    st.text("xy猫", max_size=2),
)


@given(st.lists(words | st.just("\n"), max_size=60))
def test_ids_and_counts_match_a_dictionary_as_the_table_grows(tokens):
    counts = collections.Counter(token for token in tokens if token.strip())
    numbers = {word: number for number, word in enumerate(counts)} | {"\n": LINE_END}
    table = WordTable(2)
    assert table.add(" ".join(tokens).encode()).tolist() == [numbers[token] for token in tokens if token]
    assert table.words(np.arange(len(table))) == list(counts)
    assert table.counts.tolist() == list(counts.values())


def test_a_closed_table_takes_no_new_words_and_counts_past_32_bits():
    table = WordTable()
    table.add_words(["a", "b"])
    assert table.add(b"b z b", np.array([2**40, 7, 1]), new_words=False).tolist() == [1, UNKNOWN, 1]
    assert table.counts.tolist() == [0, 2**40 + 1]


def test_tables_from_other_processes_merge():
    parts, whole = [zipf_text(2000, seed=seed) for seed in range(3)], WordTable(4)
    for part in parts:
        table = WordTable(4)
        table.add(part)
        ids = whole.merge(pickle.loads(pickle.dumps(table)))
        assert whole.words(ids) == table.words(np.arange(len(table)))
    vocabulary, _ = whole.most_frequent(VocabOptions(min_count=2), "c")
    expected = reference_vocabulary(b"".join(parts), 2)
    assert (vocabulary.words, vocabulary.counts.tolist()) == (list(expected), list(expected.values()))


@given(st.lists(st.integers(-1, 2), max_size=20))
def test_renumbering_closes_gaps(ids):
    new_ids = np.array([1, UNKNOWN, 0, LINE_END], np.int32)
    known = new_ids[ids][new_ids[ids] != UNKNOWN]
    expected = known[(known != LINE_END) | (np.diff(known, prepend=0) != 0)]
    ids = np.array(ids, np.int32)
    assert ids[: renumber(ids, new_ids)].tolist() == expected.tolist()
