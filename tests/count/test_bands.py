import pickle
import threading
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.corpora import reference_cells
from wordvec_cli.core.options.corpus import CooccurOptions
from wordvec_cli.count import cooccurrences
from wordvec_cli.count.cooccurrences import CountingPlan, RowSummer, load_chunk
from wordvec_cli.streams import Scratch

# On both sides of the edges of the bitmap's words and groups.
IDS = [0, 1, 63, 64, 4095, 4096, 8191]


def sent(value):
    return pickle.loads(pickle.dumps(value))


@given(st.lists(st.sampled_from([-1, *IDS]), max_size=60), st.integers(1, 6), st.integers(1, 20))
def test_chunks_counted_anywhere_merge_to_the_reference(entries, window, step):
    ids = np.array([0, *entries, -1], np.int32)
    plan = sent(CountingPlan(np.bincount(ids[ids >= 0], minlength=8192), CooccurOptions(window=window)))
    with Scratch() as store:
        store.write(ids)
        starts = range(0, len(ids), step)
        chunks = [sent(load_chunk(plan, store, start, min(start + step, len(ids)), 2)) for start in starts]
    summer = RowSummer(plan)
    merged = [
        summer.merge((sent(summer.count(chunk, band)) for chunk in chunks), band) for band in plan.bands
    ]
    text = " ".join("\n" if entry < 0 else str(entry) for entry in ids).encode()
    expected = reference_cells(text, map(str, range(8192)), window)
    assert plan.as_records(np.concatenate(merged)).tolist() == expected


def counted(ids, options, stopping=None):
    plan = CountingPlan(np.bincount(ids[ids >= 0]), options)
    with Scratch() as store:
        store.write(ids)
        chunk = load_chunk(plan, store, 0, len(ids), 2)
    summer = RowSummer(plan)
    return plan.as_records(np.concatenate([summer.count(chunk, band, stopping) for band in plan.bands]))


@given(st.lists(st.sampled_from([-1, 0, 0, 0, 1, 2, 3, 3, 3, 9]), max_size=60), st.integers(1, 3))
def test_long_rows_among_short_ones_are_summed_in_stretches(entries, window):
    ids = np.array([0, *entries, -1], np.int32)
    text = " ".join("\n" if entry < 0 else str(entry) for entry in ids).encode()
    with mock.patch.multiple(cooccurrences, _FEWEST_LONG_ROW_PAIRS=0, _STEPS_BETWEEN_STOPS=7):
        cells = counted(ids, CooccurOptions(window=window))
    assert cells.tolist() == reference_cells(text, map(str, range(10)), window)


def test_a_long_row_is_given_up_when_the_run_stops():
    ids, stopping = np.array([0] * 5_000 + [-1], np.int32), threading.Event()
    assert counted(ids, CooccurOptions(window=1), stopping).tolist() == [(1, 1, 9_998)]
    stopping.set()
    assert not len(counted(ids, CooccurOptions(window=1), stopping))


@pytest.mark.parametrize("window", [1, 15, 40, 1000])
def test_sums_fit_for_a_word_that_occurs_a_hundred_billion_times(window):
    plan = CountingPlan(np.array([10**11, 1]), CooccurOptions(window=window))
    assert 2 * 10**11 * int(plan.weights.sum()) < 2**63
    assert plan.weights[1:] / plan.scale == pytest.approx(1 / np.arange(1, window + 1), rel=1e-3)
