"""Writes docs/commands.md from the commands' own help: `python -m tests.cli.reference_page`."""

from pathlib import Path

import click

from wordvec_cli.cli.main import COMMANDS, wordvec

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

This page is each command's `--help`. After changing an option, run `make generated`.

- Inputs are arguments, and `-` is standard input. `-o FILE` names the output, and its suffix picks the
  format and the compression. If the command has no such format, it warns. Without `-o`, output goes
  to standard output.
- An option that is given twice takes its last value, with a warning if the two differ.
- Standard output carries data only. Progress bars (on a terminal), notes and warnings go to standard error.
- The exit status is 0 on success, 1 for bad input or a failed run, 2 for wrong usage, 130 after Ctrl-C,
  and 141, with no message, when the reader of a pipe has gone.
- `python -m wordvec_cli` is the same as `wordvec`.
"""


def help_of(name):
    root = click.Context(wordvec, info_name="wordvec", terminal_width=110, **wordvec.context_settings)
    command = wordvec.get_command(root, name)
    return click.Context(command, root, name, **command.context_settings).get_help()


def render():
    table = "".join(f"| [`{name}`](#{name}) | {summary} |\n" for name, summary in COMMANDS.items())
    sections = "".join(f"\n## {name}\n\n```text\n{help_of(name)}\n```\n" for name in COMMANDS)
    return f"{INTRODUCTION}\n| Command | What it does |\n| --- | --- |\n{table}{sections}"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
