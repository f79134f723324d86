import itertools
import os

import pytest

from wordvec_cli.core import parallel
from wordvec_cli.core.parallel import ordered_map, thread_count


@pytest.mark.parametrize(("quota", "expected"), [("max 100000", 5), ("250000 100000", 3), ("900 100", 5)])
def test_the_default_follows_affinity_and_a_containers_quota(monkeypatch, tmp_path, quota, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 2, 4, 6, 8}, raising=False)
    monkeypatch.setattr(parallel, "_CGROUP", tmp_path)
    (tmp_path / "cpu.max").write_text(quota)
    assert (thread_count(), thread_count(7)) == (expected, 7)


def test_ordered_map_keeps_the_order_and_reads_little_ahead():
    source = itertools.count()
    assert list(itertools.islice(ordered_map(lambda x: x * x, source, 3), 5)) == [0, 1, 4, 9, 16]
    assert next(source) == 8
