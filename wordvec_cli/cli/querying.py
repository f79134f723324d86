"""What the commands that take words share: words as arguments, and answers to one query or a batch."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import click

from wordvec_cli.cli.building import Command
from wordvec_cli.core.messages import QueryError, log, quoted

if TYPE_CHECKING:
    from wordvec_cli.analysis.lookup import Lookup
    from wordvec_cli.core.vectors import Answer

Parsed = TypeVar("Parsed")
Reply = Iterable[Mapping[str, str | float]] | float


def as_word(argument: str) -> str:
    """Read as UTF-8 the bytes of an argument that the locale could not decode, as in the C locale."""
    return argument.encode(errors="surrogateescape").decode(errors="surrogateescape")


among_option = click.option("--among", metavar="FILE", help="Take the answers from this list of words only.")


class _WordsCommand(Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Move the arguments behind `--`, or Click would read `-ish` as `-i -s -h`."""
        values_taken = {
            name: 0 if param.is_flag else param.nargs
            for param in self.get_params(ctx)
            if isinstance(param, click.Option)
            for name in param.opts
        }
        flags: list[str] = []
        arguments: list[str] = []
        rest = args[::-1]
        while rest and (token := rest.pop()) != "--":
            if token.startswith("--") or token in values_taken or re.fullmatch(r"-n\d+", token):
                wanted = values_taken.get(token, 0)
                if wanted > len(rest):
                    return super().parse_args(ctx, [token])  # Click says what is missing
                flags += [token, *(rest.pop() for _ in range(wanted))]
            else:
                arguments.append(token)
        return super().parse_args(ctx, [*flags, "--", *arguments, *rest[::-1]])


def taking_words(command: click.Command) -> click.Command:
    """Let arguments start with a dash, unless they spell one of the command's own flags."""
    return _WordsCommand(
        command.name, command.context_settings, command.callback, command.params, command.help, command.epilog
    )


def check_words(words: Sequence[str], names: str) -> None:
    if len(words) not in (0, len(names.split())):
        raise click.UsageError(f"expected the words {names}, or none, but got: {quoted(' '.join(words))}")


@dataclass
class Replies:
    """Reads a batch of queries, and writes the answers to `output` as tsv, csv or json."""

    output: str
    format: str
    failed: bool = False

    def check_sources(self, words: Sequence[str], *inputs: str | None) -> None:
        from wordvec_cli.api.vectors import vector_inputs
        from wordvec_cli.streams import STANDARD, check_files

        check_files(vector_inputs(*inputs, None if words else STANDARD), {"-o": self.output})

    def batches(self, parse: Callable[[str], Parsed]) -> Iterator[list[Parsed]]:
        """Parse the lines of standard input as they arrive. Those that fail are reported and skipped."""
        from wordvec_cli.formats.queries import read_query_lines
        from wordvec_cli.streams import STANDARD

        if sys.stdin is not None and sys.stdin.isatty():
            log.info("Type one query a line, and end with Ctrl-D.")
        for lines in read_query_lines(STANDARD):
            batch = []
            for number, line in lines:
                try:
                    batch += [parse(line)] if line.strip(" \t") else []
                except QueryError as error:
                    log.error("standard input: line %d: %s", number, str(error))
                    self.failed = True
            yield batch

    @contextmanager
    def writing(self) -> Iterator[Callable[[object, list[str], Reply], None]]:
        """Yield `write(query, prefix, reply)`, where `prefix` starts each row. Exit 1 if a line failed."""
        from wordvec_cli.formats.tables import open_table

        def write(query: object, prefix: list[str], reply: Reply) -> None:
            answers = [{"score": reply}] if isinstance(reply, float) else reply
            if self.format != "json":
                table.write([*prefix, *map(_cell, answer.values())] for answer in answers)
                return
            rounded = [{key: _rounded(value) for key, value in answer.items()} for answer in answers]
            fields = rounded[0] if isinstance(reply, float) else {"answers": rounded}
            table.write_json({"version": 1, "query": query, **fields})

        with open_table(self.output, self.format) as table:
            yield write
        if self.failed:
            raise click.exceptions.Exit(1)

    def answer(
        self,
        lookup: "Lookup",
        words: Sequence[str],
        look_up: Callable[[list[str]], Parsed],
        solve: Callable[[list[Parsed]], Iterable["list[Answer] | float"]],
        width: int | None = None,
    ) -> None:
        """Answer `words` or, if there are none, each line of standard input. `width` is a query's length.

        `look_up` finds one query's words. `solve` answers all the queries that have arrived, together.
        """
        settings = lookup.vectors.meta.get("tokenizer")
        delimiter = settings.get("delimiter") if isinstance(settings, dict) else None

        def parse(line: str) -> tuple[list[str], Parsed]:
            from wordvec_cli.formats.queries import split_query

            query = split_query(
                line, width, delimiter or " ", lambda text: lookup.index.exact(text) is not None
            )
            if width not in (None, len(query)):
                raise QueryError(f"expected {width} words, found {len(query)}; give one query a line")
            return query, look_up(query)

        batches = [[(list(words), look_up(list(words)))]] if words else self.batches(parse)
        with self.writing() as write:
            for batch in batches:
                for (query, _), reply in zip(batch, solve([found for _, found in batch]), strict=True):
                    # Every line of a batch has the same number of columns.
                    prefix = [] if words else query if width else [" ".join(query)]
                    write(
                        query, prefix, [one._asdict() for one in reply] if isinstance(reply, list) else reply
                    )


def _cell(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:z.4f}"


def _rounded(value: str | float) -> str | float:
    return value if isinstance(value, str) else round(value, 6)
