"""No command drops an option in silence. The commands' own work is replaced, so no file is needed."""

import sys

import click
import pytest

from tests.analysis.samples import random_vectors
from wordvec_cli.cli import main
from wordvec_cli.cli.building import HEADINGS


def command_named(name):
    return main.wordvec.get_command(click.Context(main.wordvec), name)


def options_of(name):
    return [param for param in command_named(name).params if isinstance(param, click.Option)]


def two_uses(option):
    """Two ways to give the option, with different values. A plain switch has only one."""
    if option.is_flag:
        return [[option.opts[0]], [(option.secondary_opts or option.opts)[0]]]
    values = list(getattr(option.type, "choices", ["2", "3"]))
    return [[option.opts[0], *[value] * option.nargs] for value in (values[0], values[-1])]


@pytest.mark.parametrize("name", main.COMMANDS)
def test_an_option_given_twice_is_used_twice_or_warns(wordvec, monkeypatch, name):
    command, received = command_named(name), {}
    monkeypatch.setattr(command, "callback", received.update)
    required = [
        ["x"] if param.opts[0][0] != "-" else two_uses(param)[0] for param in command.params if param.required
    ]
    start = [name, *(word for words in required for word in words)]
    for option in options_of(name):
        first, last = two_uses(option)
        assert not wordvec(*start, *first, *first).ok().err
        wordvec(*start, *last).ok()
        alone, warned = received.get(option.name), wordvec(*start, *first, *last).ok().err
        if option.multiple:
            assert (len(received[option.name]), warned) == (2, "")
        else:
            assert received.get(option.name) == alone
            assert (option.opts[0] in warned and "only the last" in warned) == (first != last)


def test_a_flag_that_means_nothing_leaves_the_help_and_warns(wordvec, folder):
    random_vectors(["he", "she"]).save("v.txt")
    (folder / "c.txt").write_text("he\n" * 9)
    assert "--swap" not in wordvec("search", "--help").ok().text
    swapped = wordvec("search", "v.txt", "c.txt", "he", "--swap", "gender").ok()
    assert "--swap means nothing to search" in swapped.err
    assert swapped.out == wordvec("search", "v.txt", "c.txt", "he").ok().out


def test_digits_for_a_binary_format_warn(wordvec):
    random_vectors(["he", "she"]).save("v.txt")
    assert "--digits" in wordvec("convert", "v.txt", "--digits", 6, "-o", "v.bin").ok().err
    assert "--digits" not in wordvec("convert", "v.txt", "--digits", 6, "-o", "w.txt").ok().err


def test_the_help_has_the_everyday_options_first(wordvec):
    flags = {flag for name in main.COMMANDS for option in options_of(name) for flag in option.opts}
    assert set(" ".join(HEADINGS.values()).split()) - flags == {"--help"}
    shown = wordvec("train-sgns", "--help").ok().text
    places = [shown.index(text) for text in ("\nOptions:", "  --dim", "\nTuning:", "  --lr", "\nRunning:")]
    assert places == sorted(places)


@pytest.mark.parametrize(("platform", "count"), [("win32", 2), ("linux", 1)])
def test_wildcards_are_expanded_only_on_windows(folder, monkeypatch, platform, count):
    for name in ("a.txt", "b.txt"):
        (folder / name).touch()
    monkeypatch.setattr(sys, "argv", ["wordvec", "*.txt"])
    monkeypatch.setattr(sys, "platform", platform)
    assert len(main.typed_arguments()) == count
