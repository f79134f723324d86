import gzip
import io
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tests.text.corpora import saved, split_lines, zipf_text
from wordvec_cli import api
from wordvec_cli.text import blocks
from wordvec_cli.text.sources import find_sources, texts_as_corpus
from wordvec_cli.text.tables import memory

pytestmark = pytest.mark.usefixtures("folder")

DATA = zipf_text(400, words=30)
LINES = split_lines(DATA)
TEXTS = [" ".join(line) or None for line in LINES]
EVERY_WORD = api.VocabOptions(min_count=1)


def reusing_one_list():
    tokens = []
    for line in LINES:
        tokens[:] = line
        yield tokens


CORPORA = {
    "lists": lambda: LINES,
    "generator": reusing_one_list,
    "iterators": lambda: map(iter, LINES),
    "arrays": lambda: (np.array(line, str) for line in LINES),
    "text file": lambda: io.TextIOWrapper(io.BytesIO(DATA.decode().encode("utf-16")), "utf-16"),
    "packed file": lambda: io.BytesIO(gzip.compress(DATA)),
    "gzip.open": lambda: gzip.open(saved("c.gz", gzip.compress(DATA))),  # noqa: SIM115
    "paths": lambda: Path().glob("c"),
    "Series of paths": lambda: pd.Series(["c"], index=[7]),
    "Series of texts": lambda: pd.Series(TEXTS, index=range(len(TEXTS), 0, -1)),
    "Series of objects": lambda: pd.Series([text or np.nan for text in TEXTS], dtype=object),
    "Series of categories": lambda: pd.Series(TEXTS, dtype="category"),
    "Series of lists": lambda: pd.Series([np.array(line) if line else pd.NA for line in LINES]),
    "NumPy texts": lambda: np.array([text or "" for text in TEXTS]),
    "polars texts": lambda: pl.Series(TEXTS),
    "polars lists": lambda: pl.Series(LINES),
    "Arrow texts": lambda: pa.chunked_array([TEXTS[:3], TEXTS[3:]], pa.string()),
    "Arrow lists": lambda: pa.array([["x"], *LINES])[1:],
    "texts_as_corpus": lambda: texts_as_corpus(iter(TEXTS)),
}
JOBS = {
    "vocab": lambda corpus: api.count_words(corpus, "out", options=EVERY_WORD),
    "tokenize": lambda corpus: api.tokenize(corpus, "out"),
    "phrases": lambda corpus: api.join_phrases(corpus, "out", options=api.PhraseOptions(threshold=0.1)),
    "cooccur": lambda corpus: api.count_cooccurrences(corpus, "v", "out"),
    "encode": lambda corpus: api.encode_text(corpus, "out", length=np.int64(5), vocab="v"),
    "train": lambda corpus: api.save_vectors(api.train_sgns(corpus, api.SgnsOptions(dim=8, epochs=1)), "out"),
}


@pytest.mark.parametrize(
    ("job", "kind"), [*((job, "generator") for job in JOBS), *(("tokenize", kind) for kind in CORPORA)]
)
def test_every_route_gives_the_bytes_of_the_file(monkeypatch, job, kind):
    api.count_words(saved("c", DATA), "v")
    JOBS[job]("c")
    expected = Path("out").read_bytes()
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 512)
    monkeypatch.setattr(memory, "_ROWS_AT_ONCE", 7)
    JOBS[job](CORPORA[kind]())
    assert Path("out").read_bytes() == expected


def words_of(corpus, **text):
    return api.count_words(corpus, options=EVERY_WORD, text=api.TextOptions(**text)).words


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_data_frame_has_fields_as_a_file_has(frame):
    table = frame({"id": [4, 5, 6, 7], "year": [9, 10, 11, 10], "Text": ["a", "b c", None, "d"]})
    text = api.TextOptions(field="text", where="year>9")
    (block,) = find_sources(table).read_as(text).blocks(columns=[("--id", "id")])
    assert (block.data, block.columns) == (b"b c\n\nd\n", {"id": ["5", "6", "7"]})
    assert block.row_numbers.tolist() == [2, 3, 4]
    (block,) = find_sources(table).read_as(api.TextOptions(field="text", group_by="year")).blocks()
    assert block.data == b"a\nb c\td\n\n"


@pytest.mark.parametrize(
    "corpus",
    [
        [[10, 2], [np.int32(10)]],
        np.array([[10, 2], [10, 10]]),
        pd.Series([[10.0, 2.0, np.nan], None, (10,)]),
        pl.Series([[10, 2], None, [10]]),
        pd.Series(["[10, 2]", "[10]"]),
    ],
    ids=type,
)
def test_tokens_may_be_whole_numbers(corpus):
    assert words_of(corpus) == ["10", "2"]


def test_texts_that_name_files_can_still_be_texts():
    assert words_of(texts_as_corpus([saved("c", "a")])) == ["c"]


def test_ready_tokens_stay_whole_unless_a_tokeniser_is_named():
    corpus = [["New York,", "", " a\n", "b\tc"], ["\ufeffa"]]
    assert words_of(corpus) == ["a", "New York,", "b c"]
    assert words_of(corpus, lowercase=True, delimiter="|") == ["a", "b c", "new york,"]
    assert words_of(corpus, tokenizer="words") == ["a", "New", "York", "b", "c"]


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (None, "iterable of token lists .* not NoneType"),
        (b"c", "not bytes"),
        ([], "no corpus"),
        ([["a"], "b c"], "row 2: expected a list of strings, found str"),
        ([["a"], ["b", 3.5]], "row 2: .*3.5 is not a token"),
        ([float("nan")], "row 1: .* found float"),
        (["-", ["a"]], "all paths"),
        (["the cat sat down"], "a Series or lists of tokens"),
        ([["a\0b"]], "NUL"),
        ([["a"], ["\ud800"]], "row 2: .*surrogate"),
        ([[], []], "no tokens"),
        (pd.Series([], dtype=object), "no tokens"),
        (pd.Series(["a", {"b": 1}]), "row 2: holds an object"),
        (pd.DataFrame({"body": ["a"], 0: [1]}), "field.*'body', '0'"),
        (io.TextIOWrapper(io.BytesIO(b"\xe9 a"), "utf-8"), "open it with its own encoding"),
    ],
)
def test_a_wrong_corpus_says_what_is_accepted(corpus, message):
    with pytest.raises(api.WordvecError, match=message):
        api.count_words(corpus)


@pytest.mark.parametrize(
    "vocabulary",
    [
        lambda: {"a": 3, "b": np.int64(2)},
        lambda: Counter("bbaaa"),
        lambda: iter([("a", 3), ("b", 2)]),
        lambda: ["a", "b"],
        lambda: {"b", "a"},
        lambda: io.StringIO("a 3\r\nb 2\r\n"),
        lambda: api.Vocabulary(["a", "b"], np.array([3, 2])),
    ],
)
def test_a_vocabulary_may_be_a_python_value(vocabulary):
    api.count_cooccurrences(saved("c", "b a c a b a"), saved("v", "a 3\nb 2\n"), "expected")
    api.count_cooccurrences("c", vocabulary(), "out")
    assert Path("out").read_bytes() == Path("expected").read_bytes()
    api.encode_text("c", "ids", length=3, vocab=vocabulary())
    assert Path("ids").read_text() == "3 2 1\n"


@pytest.mark.parametrize(
    ("value", "message"),
    [(3, "not int"), ({"a": 0.5}, "entry"), (["a", "a"], "repeats"), ([""], "not a word"), ([], "from 1")],
)
def test_a_wrong_vocabulary_says_what_is_accepted(value, message):
    with pytest.raises(api.OptionError, match=message):
        api.load_vocabulary(value)


def test_a_counted_vocabulary_remembers_its_tokeniser_as_its_file_does():
    vocabulary = api.count_words([["A", "a"]], options=EVERY_WORD, text=api.TextOptions(lowercase=True))
    assert api.load_vocabulary(vocabulary)[1].lowercase
    assert not api.load_vocabulary(vocabulary, api.TextOptions(lowercase=False))[1].lowercase


def test_a_vocabularys_words_are_not_taken_for_paths():
    assert api.count_cooccurrences([[".", "a"]], [".", "a"], "out") == 2
