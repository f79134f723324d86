"""What the commands that take words share: words as arguments, and answers to one query or a batch."""

import functools
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import click

from wordvec_cli.cli.building import Callback, check_one_format, format_option, output_option
from wordvec_cli.cli.command import Command
from wordvec_cli.core.errors import QueryError
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.report import log

if TYPE_CHECKING:
    from wordvec_cli.analysis.lookup import Lookup

Posed = TypeVar("Posed")
Reply = Sequence[tuple[str, float]] | float


def as_word(argument: str) -> str:
    """Bytes that the locale could not decode, as in the C locale, are UTF-8."""
    return argument.encode(errors="surrogateescape").decode(errors="surrogateescape")


json_option = click.option("--json", "as_json", is_flag=True, help="Write one JSON object for each query.")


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


@dataclass(frozen=True)
class Replies:
    """Where answers go, and in what form."""

    output: str
    table_format: str | None
    as_json: bool
    by_suffix: bool

    def check_sources(self, words: Sequence[str], *vectors: str | None) -> None:
        from wordvec_cli.api.vector_files import vector_inputs
        from wordvec_cli.streams import STANDARD, check_one_standard_input, check_output

        sources = [*vectors, None if words else STANDARD]
        check_one_standard_input(*sources)
        check_output(self.output, inputs=vector_inputs(*sources))

    def answer(
        self,
        lookup: "Lookup",
        words: Sequence[str],
        pose: Callable[[list[str]], Posed],
        solve: Callable[[list[Posed]], Iterable[Reply]],
        width: int | None = None,
    ) -> None:
        """Answer `words` or, if there are none, each line of standard input. `width` is a query's length.

        `pose` looks a query's words up. `solve` answers all the queries that have arrived, together.
        """
        from wordvec_cli.formats.tables import open_table

        failed: list[int] = []
        single = [[(list(words), pose(list(words)))]] if words else None
        with open_table(
            self.output, "tsv" if self.as_json else self.table_format, by_suffix=self.by_suffix
        ) as table:
            for batch in single or _batches(lookup, pose, width, failed):
                for (query, _), reply in zip(batch, solve([posed for _, posed in batch]), strict=True):
                    if self.as_json:
                        table.write_json({"version": 1, "query": query, **_fields(reply)})
                    else:  # every line of a batch has the same number of columns
                        prefix = [] if words else query if width else [" ".join(query)]
                        table.write([*prefix, *cells] for cells in _rows(reply))
        if failed:
            raise click.exceptions.Exit(1)


def replying(by_suffix: bool = False) -> Callable[[Callback], Callback]:
    """Add `--format`, `--json` and `-o`, and pass them as `replies`."""

    def decorate(callback: Callback) -> Callback:
        @format_option
        @json_option
        @output_option
        @functools.wraps(callback)
        def gather(output: str, table_format: str | None, as_json: bool, **arguments: Any) -> None:
            check_one_format(table_format, as_json)
            callback(**arguments, replies=Replies(output, table_format, as_json, by_suffix))

        return gather

    return decorate


def _batches(
    lookup: "Lookup", pose: Callable[[list[str]], Posed], width: int | None, failed: list[int]
) -> Iterator[list[tuple[list[str], Posed]]]:
    """The queries on standard input. Lines that cannot be answered are reported, and listed in `failed`."""
    from wordvec_cli.formats.queries import read_query_lines, split_query
    from wordvec_cli.streams import STANDARD

    def is_word(text: str) -> bool:
        return lookup.index.exact(text) is not None

    settings = lookup.vectors.meta.get("tokenizer")
    delimiter = settings.get("delimiter") if isinstance(settings, dict) else None
    if sys.stdin is not None and sys.stdin.isatty():
        log.info("Type one query a line, and end with Ctrl-D.")
    for lines in read_query_lines(STANDARD):
        batch = []
        for number, line in lines:
            query = split_query(line, width, delimiter or " ", is_word)
            try:
                if query and width not in (None, len(query)):
                    raise QueryError(f"expected {width} words, found {len(query)}; give one query a line")
                batch += [(query, pose(query))] if query else []
            except QueryError as error:
                log.error("standard input: line %d: %s", number, str(error))
                failed.append(number)
        yield batch


def _fields(reply: Reply) -> dict[str, Any]:
    if isinstance(reply, float | int):
        return {"score": round(reply, 6)}
    return {"answers": [{"word": word, "score": round(score, 6)} for word, score in reply]}


def _rows(reply: Reply) -> list[list[str]]:
    if isinstance(reply, float | int):
        return [[f"{reply:z.4f}"]]
    return [[word, f"{score:z.4f}"] for word, score in reply]
