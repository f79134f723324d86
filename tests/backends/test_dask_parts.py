"""The pieces of the Dask backend that need no cluster."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordvec_cli.backends.dask.corpus import cut_shards, read_shard
from wordvec_cli.backends.dask.files import JoinedFiles
from wordvec_cli.backends.dask.skipgram import round_advice
from wordvec_cli.backends.dask.superblocks import RowShard, Superblock, collect
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.text.reading import Reader
from wordvec_cli.text.sources import find_sources
from wordvec_cli.train.word2vec.classes import plan_classes
from wordvec_cli.train.word2vec.plan import CorpusPlan


def write_files(folder, contents):
    paths = [folder / f"{number}.txt" for number in range(len(contents))]
    for path, data in zip(paths, contents, strict=True):
        path.write_bytes(data)
    return [(str(path), len(data)) for path, data in zip(paths, contents, strict=True)]


def joined(blocks):
    return b"".join(block.data for block in blocks)


@given(
    st.lists(st.text("a 猫\u0a0a\r\n", max_size=30), min_size=1, max_size=4),
    st.sampled_from(["utf-8", "utf-16", "cp932", "iso2022_jp"]),
    st.integers(1, 40),
)
def test_shards_hold_each_line_once(tmp_path, texts, encoding, workers):
    files = write_files(tmp_path, [text.encode(encoding, "ignore") for text in texts])
    paths, text = [path for path, _ in files], TextOptions(encoding=encoding)
    parts = [
        read_shard(shard, Reader(text), joined) for shard in cut_shards(find_sources(paths), files, workers)
    ]
    assert b"".join(parts) == joined(find_sources(paths).read_as(text).blocks())
    assert all(part.endswith(b"\n") for part in parts if part)


@given(st.lists(st.binary(max_size=6), max_size=5), st.integers(0, 30), st.integers(1, 30))
def test_joined_files_read_as_one(tmp_path, contents, offset, size):
    buffer = bytearray(size)
    filled = JoinedFiles(write_files(tmp_path, contents)).read_into(buffer, offset)
    assert buffer[:filled] == b"".join(contents)[offset : offset + size]


@pytest.mark.parametrize("groups", [1, 2, 4, 32])
def test_turns_show_each_class_its_blocks_by_rising_phase(groups):
    superblocks = [Superblock(32, groups, group, turn) for turn in range(groups) for group in range(groups)]
    inputs, outputs = np.divmod(np.concatenate([superblock.blocks() for superblock in superblocks]), 32)
    for side in inputs, outputs:
        for one in range(32):
            assert (inputs ^ outputs)[side == one].tolist() == list(range(32))


def test_collect_copies_the_wanted_rows():
    matrix = np.arange(6 * 16, dtype=np.float32).reshape(6, 16)
    parts = [RowShard(words, matrix[words]) for words in np.array([[0, 3, 5], [1, 2, 4]], np.int32)]
    assert np.array_equal(collect(np.array([1, 3, 4], np.int32), parts, 6).values, matrix[[1, 3, 4]])


@pytest.mark.parametrize("workers", [2, 8])
def test_short_rounds_get_a_note_whose_length_ends_it(workers):
    def advice(commonest, threads, **options):
        counts = commonest // np.arange(1, 100_001)
        plan = CorpusPlan(SgnsOptions(**options), counts, counts, int(counts.sum()))
        return round_advice(plan_classes(plan), threads)

    *_, flag, length = advice(10**8, [16] * workers).split()
    assert flag == "--round-pairs"
    assert advice(10**8, [16] * workers, round_pairs=int(length)) is None
    assert advice(10**8, [16]) is None
    assert "one machine may be faster" in advice(10**5, [16] * workers)
