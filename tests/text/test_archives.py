import gzip
import io
import os
import tarfile
import zipfile

import pytest

from tests.text.corpora import saved
from wordvec_cli.core.options.corpus import TextOptions
from wordvec_cli.text.sources import find_sources

FILES = {
    "d/a/1": b"one",
    "d/a.gz": gzip.compress(b"two\n"),
    "d/b": b"three " * 200,
    "d/.hidden": b"\0",
    "__MACOSX/d/b": b"\0",
    "d/b.meta.json": b"{}",
}
TOKENS = "one\ntwo\n" + " ".join(["three"] * 200) + "\n"


def as_zip(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in reversed(files.items()):
            archive.writestr(name, data)
    return out.getvalue()


def as_tar(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo("./" + name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()


PACKERS = {
    "zip": as_zip,
    "tar": as_tar,
    "tar.gz": lambda files: gzip.compress(as_tar(files)),
    "zip in tar": lambda files: as_tar({"inner.zip": as_zip(files)}),
}


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_an_archive_reads_as_its_folder(wordvec, pack):
    for name, data in FILES.items():
        saved("folder/" + name, data)
    assert wordvec("tokenize", "folder").ok().text == TOKENS
    assert wordvec("tokenize", saved("c", pack(FILES))).ok().text == TOKENS
    assert wordvec("tokenize", "-", stdin=pack(FILES)).ok().text == TOKENS
    assert [block.file for block in find_sources(["c", "c"]).read_as(TextOptions()).blocks()] == list(
        range(6)
    )
    assert sorted(os.listdir()) == ["c", "folder"]
    saved("c", pack({"t.csv": b"id,t\n1,a b\n", "_SUCCESS": b""}))
    assert wordvec("tokenize", "c", "--field", "t").ok().text == "a b\n"


@pytest.mark.parametrize(
    ("data", "mention"),
    [
        (as_zip(FILES)[:-30], "cut short"),
        (as_zip({"a": bytes(range(1, 100))}).replace(b"\x63\x64\x62", b"\x63\x65\x62"), "damaged"),
        (as_tar(FILES)[:1024], "cut short"),
        (as_tar(FILES)[:1100], "cut short"),
        (as_tar(FILES)[:2700], "cut short"),
        (gzip.compress(as_tar(FILES))[:-4], "cut short"),
        (as_tar(FILES) * 2, "after the archive's end"),
        (as_zip({}), "no files"),
        (as_zip({"[Content_Types].xml": b"<a/>"}), "office document"),
        (as_tar({"d/bad": b"ok\n\xe9"}), "c/d/bad: line 2"),
        (b"7z\xbc\xaf\x27\x1c\0\4", "7z archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_named(wordvec, data, mention):
    wordvec("vocab", saved("c", data), "--min-count", 1).failed(mention)


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_other_inputs_name_an_archive(wordvec, kind):
    saved("packed", PACKERS[kind]({"v": b"a 1\n"}))
    wordvec("cooccur", saved("c", "a a"), "--vocab", "packed").failed("packed", f"{kind[:3]} archive")
