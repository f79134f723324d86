import gzip
import math
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.corpora import C, saved
from wordvec_cli.core.arrays import RECORD
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.vocabulary import Vocabulary
from wordvec_cli.formats.cooccurrences import open_cooccurrences

pytestmark = pytest.mark.usefixtures("folder")


def shuffled(count):
    rng, records = np.random.default_rng(0), np.empty(count, RECORD)
    records["word1"], records["word2"] = rng.integers(1, 4, (2, count))
    records["value"] = rng.exponential(size=count)
    return records


def read(path, words="abc", size=1024):
    with open_cooccurrences(path, Vocabulary(list(words), np.ones(len(words), np.int64), name="v")) as reader:
        return np.concatenate(list(reader.blocks(size)))


def test_stanfords_layout():
    assert read(saved("x", bytes.fromhex("01000000 02000000 0000000000000840"))).tolist() == [(1, 2, 3.0)]


@given(count=st.integers(1, 40), size=st.integers(1, 10), pack=st.sampled_from([bytes, gzip.compress]))
def test_round_trip(count, size, pack):
    data = shuffled(count).tobytes()
    assert read(saved("x", pack(data)), size=size).tobytes() == data


@pytest.mark.parametrize("has_preadv", [True, False])
def test_threads_read_ranges(monkeypatch, has_preadv):
    if not has_preadv:
        monkeypatch.delattr(os, "preadv", raising=False)
    records = shuffled(5000)
    with open_cooccurrences(saved("x", records.tobytes())) as reader, ThreadPoolExecutor(4) as pool:
        assert (reader.has_ranges, reader.records) == (True, 5000)
        parts = pool.map(lambda start: reader.read_range(start, start + 512), range(0, 5000, 512))
        assert np.concatenate(list(parts)).tobytes() == records.tobytes()


BAD_FIELDS = [("word1", 0), ("word2", -1), ("word1", 4), ("word2", 4)]
BAD_FIELDS += [("value", value) for value in (0.0, -0.0, -1.0, math.inf, math.nan)]


@pytest.mark.parametrize(("field", "value"), BAD_FIELDS)
@pytest.mark.parametrize("index", [0, 1500, 2050])
def test_a_bad_record_is_named(field, value, index):
    records = shuffled(2060)
    records[field][index] = value
    with pytest.raises(WordvecError, match=rf"^x.* record {index + 1:,}\b"):
        read(saved("x", records.tobytes()))


def test_ranges_are_checked_too():
    records = shuffled(100)
    records["value"][[50, 70]] = 5e-324, 0
    with open_cooccurrences(saved("x", records.tobytes())) as reader:
        assert reader.read_range(40, 60)["value"][10] == 5e-324
        with pytest.raises(WordvecError, match="record 71"):
            reader.read_range(60, 80)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (shuffled(9).tobytes()[:-3], "cut short inside record 9"),
        (b"a\tb\t1.5\nb\ta\t1.5\n", "holds text"),
        (b"a 1\n", "holds text"),
        ("猫 150\n".encode(), "holds text"),
        (b"2 1\na \0\0\x80?b \0\0\0@", "not a co-occurrence file"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_the_wrong_kind_of_file(pack, data, message):
    with pytest.raises(WordvecError, match=f"^x: .*{message}"):
        read(saved("x", pack(data)))


@given(place=st.integers(0, 63), byte=st.integers(0, 255))
def test_damage_is_refused_unless_the_records_stay_valid(place, byte):
    data = bytearray(shuffled(4).tobytes())
    data[place] = byte
    cells = np.frombuffer(data, RECORD).tolist()
    if all(1 <= first <= 3 and 1 <= second <= 3 and 0 < value < math.inf for first, second, value in cells):
        assert read(saved("x", data)).tolist() == cells
    else:
        with pytest.raises(WordvecError, match=r"^x"):
            read(saved("x", data))


def test_the_description_catches_what_the_records_cannot_show(wordvec):
    wordvec("vocab", saved("c", C), "-o", "v").ok()
    wordvec("cooccur", "c", "--vocab", "v", "-o", "x").ok()
    whole = read("x").tobytes()
    with pytest.raises(WordvecError, match=r"x and v do not match: x\.meta\.json"):
        read("x", "acb")
    for pack in (bytes, gzip.compress):
        with pytest.raises(WordvecError, match=r"cut short.* 7 records and x\.meta\.json says 8"):
            read(saved("x", pack(whole[:-16])))
    Path("x.meta.json").unlink()
    with pytest.raises(WordvecError, match="x and v do not match: record"):
        read("x", "ab")


def test_ids_that_stanfords_cooccur_shifted_name_the_word():
    with pytest.raises(WordvecError, match=r"do not match.*Stanford's cooccur misnumbers the words after 'a"):
        read(saved("x", shuffled(50).tobytes()), ["a\fb", "c"])
