"""Every kind of corpus on a cluster, whose workers are threads of this process."""

import itertools

import pytest
from distributed import LocalCluster

from tests.text.corpora import saved, zipf_text
from tests.text.test_archives import as_zip
from wordvec_cli import api
from wordvec_cli.kernels import processor


@pytest.fixture(scope="module")
def address():
    settings = {
        "protocol": "tcp://",
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with LocalCluster(
        n_workers=2, threads_per_worker=1, processes=False, memory_limit=0, **settings
    ) as cluster:
        yield cluster.scheduler_address


@pytest.mark.parametrize(
    "options",
    [
        "c c --swap p --lowercase",
        "c --delimiter é",
        "t.csv t.zip --field t --swap p",
        "t.csv t.zip",
        "t.csv t.zip --field t --where id=1 --group-by id",
    ],
)
def test_the_same_bytes_as_on_one_machine(wordvec, address, options):
    saved("c", zipf_text(3000, words=8) + "wé1".encode()), saved("p", "wé1 absent\n")
    table = ("id,t\n" + '1,"wé1 a\nb"\n' * 99).encode()
    saved("t.csv", table), saved("t.zip", as_zip({"t.csv": table, "README": b"a"}))
    local = wordvec("vocab", *options.split()).ok()
    remote = wordvec("vocab", *options.split(), "--scheduler", address).ok()
    assert (remote.out, remote.err.splitlines()[-1]) == (local.out, local.err.splitlines()[-1])
    assert set(local.err.splitlines()) <= set(remote.err.splitlines())


def test_token_lists_are_refused(address):
    with pytest.raises(api.OptionError, match="read only files"):
        api.count_words([["a"]], run=api.ClusterOptions(scheduler=address))


@pytest.mark.parametrize(
    "answers", [[True, False], [True, True, False]], ids=["at the start", "joined later"]
)
def test_mixed_processors_are_refused(wordvec, monkeypatch, address, answers):
    answers = itertools.chain(answers, itertools.repeat(False))
    monkeypatch.setattr(processor, "has_fused_multiply_add", lambda: next(answers))
    wordvec("vocab", saved("c", "a b\n"), "--scheduler", address).failed("fused multiply-add")


@pytest.mark.parametrize(("features", "expected"), [("+avx2,+fma", True), ("+avx,-fma", False), ("", False)])
def test_fused_multiply_add_is_read_from_the_target(monkeypatch, features, expected):
    monkeypatch.setattr(processor.platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(processor.numba.config, "CPU_FEATURES", features)
    assert processor.has_fused_multiply_add.__wrapped__() is expected
