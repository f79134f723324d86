import re
from pathlib import Path

from tests.corpora import two_topics
from wordvec_cli import api

PAGE = (Path(__file__).parents[1] / "docs" / "python.md").read_text(encoding="utf-8")


def test_each_public_name_loads_and_is_documented():
    for name in api.__all__:
        assert getattr(api, name).__name__ == name
        assert f"`{name}" in PAGE


def test_the_documented_example_runs(folder):
    text = two_topics(lines=400).replace(b"a0", b"She").replace(b"b0", b"he")
    (folder / "corpus.txt").write_bytes(text.replace(b"a1", b"her").replace(b"b1", b"his"))
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    assert len(names["answers"]) == 3
    assert api.load_vectors("fair.bin").words == names["vectors"].words
    assert api.load_vectors("glove.txt").dim == 100
