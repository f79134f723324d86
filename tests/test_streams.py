import bz2
import gzip
import lzma
import os
import signal
import stat
import subprocess
import sys
import threading

import pytest

from tests.corpora import C
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.streams import Scratch, open_input, open_output

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


def write(path, data=b"new", **settings):
    with open_output(path, **settings) as stream:
        stream.write(data)


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma), (".zst", None)])
def test_the_suffix_packs_and_the_content_unpacks(folder, suffix, module):
    write("out" + suffix, C)
    packed = (folder / ("out" + suffix)).read_bytes()
    assert module.decompress(packed) == C if module else packed.startswith(b"\x28\xb5\x2f\xfd")
    (folder / "renamed").write_bytes(packed)
    with open_input("renamed") as stream:
        assert stream.read() == C
    (folder / "renamed").write_bytes(packed[:-9])
    with pytest.raises(WordvecError, match=r"renamed.*cut short"), open_input("renamed") as stream:
        stream.read()


def test_a_failure_leaves_the_old_file_and_its_description(folder):
    write("out", b"old", meta=lambda _: b"about old")
    with pytest.raises(KeyError), open_output("out", meta=lambda _: b"about new") as stream:
        stream.write(bytes(1 << 20))
        raise KeyError
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {
        "out": b"old",
        "out.meta.json": b"about old",
    }
    write("out")
    assert os.listdir() == ["out"]


@posix
def test_a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(folder):
    previous = os.umask(0o027)
    try:
        write("out")
    finally:
        os.umask(previous)
    assert stat.S_IMODE(os.stat("out").st_mode) == 0o640
    os.chmod("out", 0o604)
    write("out")
    assert stat.S_IMODE(os.stat("out").st_mode) == 0o604


@posix
def test_links_pipes_and_devices_stay_what_they_are(folder):
    os.symlink("real", "link")
    write("link")
    assert os.path.islink("link")
    assert (folder / "real").read_bytes() == b"new"
    os.mkfifo("pipe")
    writer = threading.Thread(target=write, args=["pipe"], kwargs={"meta": lambda _: b"{}"})
    writer.start()
    assert (folder / "pipe").read_bytes() == b"new"
    writer.join()
    write(os.devnull, meta=lambda _: b"{}")
    assert stat.S_ISCHR(os.stat(os.devnull).st_mode)
    assert sorted(os.listdir()) == ["link", "pipe", "real"]


@pytest.mark.parametrize("output", ["missing/out.txt", ".", "x" * 280], ids=len)
def test_a_bad_output_is_refused_before_the_corpus_is_read(wordvec, output):
    wordvec("train-sgns", "no-such-corpus", "-o", output).failed(f"{output}: cannot write")


@posix
def test_a_full_disk_is_one_line_and_no_file(wordvec_process, folder):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))

    outcome = wordvec_process("train-sgns", "-", "--dim", 500, "-o", "v.txt", stdin=C, preexec_fn=limit)
    outcome.failed("v.txt", "File too large")
    assert os.listdir() == []


@posix
def test_binary_data_never_reaches_a_terminal(wordvec_process):
    leader, follower = os.openpty()
    with open(leader), open(follower) as terminal:
        wordvec_process("train-sgns", "-", "--format", "binary", stdin=C, stdout=terminal).failed("terminal")


STALLED_WRITE = """
import os, time
from wordvec_cli.cli.main import main
os.fsync = lambda descriptor: print("writing", flush=True) or time.sleep(600)
main()
"""


@posix
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_during_the_write_leaves_the_target_as_it_was(wordvec, folder, name, status):
    (folder / "c.txt").write_bytes(C)
    (folder / "v.txt").write_bytes(b"old")
    before = os.stat("v.txt").st_mtime_ns
    wordvec("train-sgns", "c.txt").ok()  # after this, the only file left to write is the output
    command = [sys.executable, "-c", STALLED_WRITE, "train-sgns", "c.txt", "-q", "-o", "v.txt"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command, **pipes, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        assert process.stdout.readline() == b"writing\n"
        process.send_signal(getattr(signal, name))
        assert process.communicate()[1] == b""
    assert process.returncode == status
    assert ((folder / "v.txt").read_bytes(), os.stat("v.txt").st_mtime_ns) == (b"old", before)
    assert name == "SIGKILL" or sorted(os.listdir()) == ["c.txt", "v.txt"]


def test_scratch_reads_back_what_was_written_and_leaves_no_file(folder):
    with Scratch(str(folder), in_memory=8) as scratch:
        assert [scratch.write(b"abcd"), scratch.write(b"tail", 20), scratch.write(b"!")] == [0, 20, 24]
        buffer = bytearray(9)
        assert buffer[: scratch.read_into(buffer, 19)] == b"\0tail!"
    assert os.listdir() == []
    with pytest.raises(WordvecError, match=r"missing.*`temp_dir`"):
        Scratch("missing")
