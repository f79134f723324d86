import os
import shlex

import click
import pytest

from tests.cli.reference_page import PAGE, help_of, render
from tests.corpora import C
from wordvec_cli.cli.main import COMMANDS
from wordvec_cli.cli.main import wordvec as group


def command_named(name):
    return group.get_command(click.Context(group), name)


def imports_of(wordvec_process, *arguments):
    outcome = wordvec_process(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).ok()
    return {line.rpartition("|")[2].strip() for line in outcome.err.splitlines()}


def test_the_reference_page_is_in_step_with_the_help():
    assert PAGE.read_text(encoding="utf-8") == render(), "run: python -m tests.cli.reference_page"


@pytest.mark.parametrize("name", COMMANDS)
def test_help_ends_with_examples_that_use_real_flags(name):
    examples = help_of(name).split("\n  Example:\n")[1].splitlines()
    flags = {flag for param in command_named(name).params for flag in param.opts + param.secondary_opts}
    uses = [example.partition(f"wordvec {name} ")[2].partition("|")[0] for example in examples]
    assert uses[-1]
    for words in map(shlex.split, uses):
        assert {word for word in words if word.startswith("--")} - {"--"} <= flags


@pytest.mark.parametrize("name", COMMANDS)
def test_help_shows_each_default(name):
    for param in command_named(name).params:
        if isinstance(param, click.Option) and isinstance(param.default, str | int | float):
            assert param.default is False or param.show_default or "[default: " in param.help, param.name


def test_the_main_help_loads_no_command(wordvec_process):
    loaded = imports_of(wordvec_process, "--help")
    assert "click" in loaded
    assert not loaded & {"numpy", "numba", "tqdm"}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_loads_no_numba(wordvec_process, name):
    loaded = imports_of(wordvec_process, name, "--help")
    assert "click" in loaded
    assert "numba" not in loaded


def test_training_here_loads_no_other_backend(wordvec_process, folder):
    (folder / "c.txt").write_bytes(C)
    loaded = imports_of(wordvec_process, "train-sgns", "c.txt")
    assert "numba" in loaded
    assert not {name for name in loaded if name.startswith("wordvec") and ("cuda" in name or "dask" in name)}


@pytest.mark.parametrize(
    "arguments",
    [["nope"], ["vocab"], ["vocab", "c.txt", "--min-count", "x"], ["train-sgns", "c.txt", "--dim", 0]],
)
def test_wrong_usage_is_one_line_and_status_2(wordvec, arguments):
    assert len(wordvec(*arguments).failed(status=2).err.splitlines()) == 1
