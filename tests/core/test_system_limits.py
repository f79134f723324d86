import itertools
import os
import sys

import proclimits
import pytest

from wordvec_cli.core.limits import require_memory
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.core.parallel import ordered_map, thread_count


@pytest.fixture
def parent_cgroup(monkeypatch, tmp_path):
    """A made-up machine of 16 processors, where the process's own cgroup sets no limit."""
    if sys.platform != "linux":
        pytest.skip("cgroups are Linux's")
    parent = tmp_path / "cgroup/pod"
    (parent / "job").mkdir(parents=True)
    free = {
        "cpu.max": "max 100000",
        "memory.max": "max",
        "memory.current": "0",
        "memory.stat": "inactive_file 0",
    }
    for level in (parent, parent / "job"):
        for name, text in free.items():
            (level / name).write_text(text)
    for name, text in {
        "_PROC_SELF_CGROUP": "0::/pod/job\n",
        "_PROC_SELF_MOUNTINFO": f"1 1 0:1 / {tmp_path}/cgroup rw - cgroup2 cgroup2 rw\n",
        "_SYS_CPU_ONLINE": "0-15\n",
    }.items():
        (tmp_path / name).write_text(text)
        monkeypatch.setattr(f"proclimits._cgroup.{name}", tmp_path / name)
    proclimits.clear_cache()
    yield parent
    proclimits.clear_cache()


@pytest.mark.parametrize(("quota", "expected"), [("max 100000", 5), ("250000 100000", 3), ("900 100", 5)])
def test_threads_follow_affinity_and_the_quota_of_a_cgroup_above(monkeypatch, parent_cgroup, quota, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 2, 4, 6, 8})
    (parent_cgroup / "cpu.max").write_text(quota)
    assert (thread_count(), thread_count(7)) == (expected, 7)


def test_the_memory_guard_sees_a_container_s_limit(parent_cgroup):
    require_memory(50_000_000, "the model", "shrink it")
    with pytest.raises(WordvecError, match="this machine has"):
        require_memory(10**15, "the model", "shrink it")
    (parent_cgroup / "memory.max").write_text("100000000")
    with pytest.raises(WordvecError, match=r"take 0\.2 GB, and this container or job is allowed 0\.1 GB"):
        require_memory(50_000_000, "the model", "shrink it")


def test_ordered_map_keeps_the_order_and_reads_little_ahead():
    source = itertools.count()
    assert list(itertools.islice(ordered_map(lambda x: x * x, source, 3), 5)) == [0, 1, 4, 9, 16]
    assert next(source) == 8
