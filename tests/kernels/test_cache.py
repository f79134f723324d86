import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wordvec_cli
from tests.backends.contract import prepare
from tests.corpora import C, many_words
from tests.test_layout import imports_of

ASSIGN = """
import numpy as np
from wordvec_cli.kernels.train.classes import Assignment, Words, assign_classes
words = Words(np.arange(64, dtype=np.int32), np.ones(64), np.ones(64))
out = Assignment(np.empty(64, np.int32), np.empty((8, 8, 3), np.int32), np.empty(8))
assign_classes((0, 8), 1, words, out, np.empty(8, np.int32), np.empty(8))
print("loaded" if assign_classes.stats.cache_hits else "compiled", *out.output_class)
"""


def start(cache, **settings):
    environment = os.environ | {"WORDVEC_CACHE_DIR": str(cache)}
    return subprocess.Popen(
        [sys.executable, "-c", ASSIGN], env=environment, stdout=subprocess.PIPE, text=True, **settings
    )


def finish(process):
    how, result = process.communicate()[0].split(" ", 1)
    assert process.returncode == 0
    return how, result


def test_runs_that_start_together_share_one_cache_which_survives_damage(tmp_path):
    (result,) = {finish(process)[1] for process in [start(tmp_path) for _ in range(2)]}
    assert finish(start(tmp_path)) == ("loaded", result)
    (stored,) = (tmp_path / "kernels").iterdir()
    stored.write_bytes(stored.read_bytes()[:-100])
    assert finish(start(tmp_path)) == ("compiled", result)
    assert finish(start(tmp_path)) == ("loaded", result)


def test_a_change_to_a_callee_in_another_file_compiles_again(tmp_path):
    package = shutil.copytree(Path(wordvec_cli.__file__).parent, tmp_path / "wordvec_cli")
    _, before = finish(start(tmp_path, cwd=tmp_path))
    draws = package / "kernels" / "train" / "draws.py"
    draws.write_text(draws.read_text().replace("counter + 1", "counter + 12"))
    how, after = finish(start(tmp_path, cwd=tmp_path))
    assert how == "compiled"
    assert after != before


@pytest.mark.parametrize(("name", "how"), [("core/arrays.py", "compiled"), ("api/training.py", "loaded")])
def test_the_key_covers_what_kernels_import_and_leaves_out_the_layers_above(tmp_path, name, how):
    package = shutil.copytree(Path(wordvec_cli.__file__).parent, tmp_path / "wordvec_cli")
    _, result = finish(start(tmp_path, cwd=tmp_path))
    (package / name).write_bytes((package / name).read_bytes() + b"# edited\n")
    assert finish(start(tmp_path, cwd=tmp_path)) == (how, result)


def test_an_unwritable_cache_costs_only_time(wordvec_process, folder):
    (folder / "file").touch()
    environment = os.environ | {"WORDVEC_CACHE_DIR": str(folder / "file" / "cache")}
    outcome = wordvec_process("vocab", "-", stdin=C, env=environment).ok()
    assert outcome.out == b"a 150\nb 100\nc 50\n"
    assert outcome.err.count("compiling") == outcome.err.count("WORDVEC_CACHE_DIR") == 1


@pytest.mark.parametrize("command", ["train-sgns", "train-glove"])
def test_a_plain_processor_and_bounds_checks_give_the_same_vectors(wordvec, wordvec_process, folder, command):
    run = [*prepare(wordvec, folder, command, many_words()), "--dim", 19, "--epochs", 1]
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_BOUNDSCHECK": "1"}
    outputs = (
        outcome.ok().text.splitlines()[1:] for outcome in (wordvec_process(*run, env=plain), wordvec(*run))
    )
    checked, usual = ([float(value) for line in lines for value in line.split()[1:]] for lines in outputs)
    assert checked == pytest.approx(usual, abs=2e-3)


def test_kernels_import_only_from_the_folders_that_the_key_covers():
    kernels = Path(wordvec_cli.__file__).parent / "kernels"
    imported = {
        name for path in kernels.rglob("*.py") if path != kernels / "jit.py" for name in imports_of(path)
    }
    folders = {name.split(".")[1] for name in imported if name.startswith("wordvec_cli.")}
    assert folders == {"kernels", "core"}
    # `imports_of` sees only `from` statements.
    assert not [path for path in kernels.rglob("*.py") if b"import wordvec_cli" in path.read_bytes()]
    assert not [name for name in imported if name.startswith("wordvec_cli.core.options")]
