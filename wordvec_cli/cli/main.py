"""The `wordvec` command: finds a subcommand, runs it, and turns failures into exit codes."""

import gc
import importlib
import os
import signal
import sys
from types import FrameType
from typing import Any, NoReturn, cast

import click
from click.utils import _expand_args

from wordvec_cli.cli.building import quiet_option
from wordvec_cli.core.messages import OptionError, WordvecError, message_line, naming_flags
from wordvec_cli.core.version import VERSION

# Each job has a heading and a module. Summaries stand here so that `wordvec --help` loads no command.
JOBS = {
    ("Train", "training"): {
        "train-sgns": "Train word2vec or fastText vectors on a corpus.",
        "train-glove": "Train GloVe vectors on co-occurrences.",
        "train-svd": "Factorise the positive PMI of co-occurrences.",
    },
    ("Prepare text", "text"): {
        "tokenize": "Show the tokens that the trainers will see.",
        "phrases": "Join collocations, such as new_york.",
        "vocab": "Count the words of a corpus.",
        "cooccur": "Count how often words occur near each other.",
    },
    ("Ask", "queries"): {
        "neighbors": "List the nearest words.",
        "analogy": "A is to B as C is to what?",
        "similarity": "Print the cosine of two words.",
        "predict": "List the words most likely to occur with others.",
    },
    ("Score and draw", "judging"): {
        "evaluate": "Score vectors on standard sets or on your own lines.",
        "plot": "Draw words and their neighbours.",
    },
    ("Work with documents", "documents"): {
        "index": "Build a search index of documents.",
        "search": "Find the documents that best match a query.",
        "classify": "Label documents, from a few that have labels.",
        "embed": "Write a vector for each line or row of a corpus.",
        "encode": "Turn text into ids of a fixed length.",
    },
    ("Compare corpora", "comparing"): {
        "compare": "Find the words that two or more eras use differently.",
        "align": "Rotate one set of vectors onto another.",
    },
    ("Measure and remove bias", "bias"): {
        "bias": "Measure the social bias in vectors.",
        "debias": "Remove a bias from vectors.",
    },
    ("Handle files", "files"): {
        "convert": "Write vectors in another format.",
        "info": "Describe a file.",
    },
}
COMMANDS = {name: summary for job in JOBS.values() for name, summary in job.items()}
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for (_, module), commands in JOBS.items():
            if cmd_name in commands:
                found = vars(importlib.import_module(f"wordvec_cli.cli.{module}"))
                return cast(click.Command, found[cmd_name.replace("-", "_")])
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for (heading, _), commands in JOBS.items():
            with formatter.section(heading):
                formatter.write_dl(list(commands.items()))


@click.group(
    "wordvec",
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExample:\n"
    "  wordvec train-sgns corpus.txt --tokenizer words --lowercase -o vectors.txt\n"
    "  wordvec analogy vectors.txt man king woman",
)
@click.version_option(VERSION, message="%(prog)s %(version)s")
@quiet_option
def wordvec(quiet: bool) -> None:
    """Turn text into word vectors, query them, and measure and remove their bias."""


def _fail(message: str, status: int) -> int:
    click.echo(f"wordvec: error: {message_line(message)}", err=True)
    return status


@naming_flags()
def run(arguments: list[str]) -> int:
    """Run one command line, and return its exit status."""
    try:
        # Not `wordvec.main`: that would turn Ctrl-C and a closed pipe into status 1.
        with wordvec.make_context("wordvec", arguments) as context:
            wordvec.invoke(context)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "wordvec"
        return _fail(f"{' '.join(error.format_message().split())} (see '{command} --help')", 2)
    except MemoryError as error:
        return _fail(f"out of memory ({error or 'no size known'}); use fewer words or dimensions", 1)
    except BrokenPipeError:
        return 141  # what a shell reports for a program that SIGPIPE ended
    except (WordvecError, OSError) as error:
        return _fail(str(error), 2 if isinstance(error, OptionError) else 1)
    except KeyboardInterrupt:
        return 130
    return 0


def _terminate(number: int, frame: FrameType | None) -> NoReturn:
    raise SystemExit(128 + number)  # unwinds, so that temporary files are removed


def typed_arguments() -> list[str]:
    """Return the arguments, expanding wildcards on Windows (its shells do not) as Click's `main` does."""
    return _expand_args(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]


def main() -> NoReturn:
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), _terminate)
    stderr: Any = sys.stderr
    if stderr is not None:
        stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Numba's modules are some 200,000 objects, which the collector would go through again and again.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = run(typed_arguments())
    gc.freeze()  # spares the last collection, as Python exits
    if status and sys.stdout is not None:
        # Python would try the failed write again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
