"""What the commands that take words share: words as arguments, and answers to one query or a batch."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

import click

from wordvec_cli.cli.building import Callback, Command, flag, subcommand
from wordvec_cli.core.messages import QueryError, log, quoted

if TYPE_CHECKING:
    from wordvec_cli.analysis.lookup import Lookup
    from wordvec_cli.core.vectors import Answer

Parsed = TypeVar("Parsed")
Reply = Iterable[Mapping[str, str | float]] | float


def as_word(argument: str) -> str:
    """Read as UTF-8 the bytes of an argument that the locale could not decode, as in the C locale."""
    return argument.encode(errors="surrogateescape").decode(errors="surrogateescape")


among_option = flag("--among FILE", "Take the answers from this list of words only.")


class WordsCommand(Command):
    """A command whose arguments may start with a dash, unless they spell one of its own flags."""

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


def query_command(words: str, *examples: str) -> Callable[[Callback], click.Command]:
    """Make a command whose arguments are VECTORS, and then the `words` that its usage line shows."""
    vectors, asked = click.argument("vectors"), click.argument("words", nargs=-1, type=as_word, metavar=words)
    return lambda callback: subcommand(*examples, cls=WordsCommand)(vectors(asked(callback)))


class Replies:
    """Answers the query `words` or, if there are none, each line of standard input, as tsv, csv or json.

    It checks at once that the output harms none of `inputs`, and that there is a word for each of `names`.
    """

    def __init__(
        self, words: Sequence[str], *inputs: str | None, output: str, format: str, names: str = ""
    ) -> None:
        from wordvec_cli.api.vectors import vector_inputs
        from wordvec_cli.streams import STANDARD, check_files

        self._words, self._width = list(words), len(names.split()) or None
        self._output, self._format, self._failed = output, format, False
        if words and self._width not in (None, len(words)):
            raise click.UsageError(f"expected the words {names}, or none, but got: {quoted(' '.join(words))}")
        check_files(vector_inputs(*inputs, None if words else STANDARD), {"-o": output})

    def about_words(
        self,
        lookup: "Lookup",
        look_up: Callable[[list[str]], Parsed],
        solve: Callable[[list[Parsed]], Iterable["list[Answer] | float"]],
    ) -> None:
        """Answer queries about words. `look_up` finds one query's words, and `solve` answers a batch."""
        settings, width, words = lookup.vectors.meta.get("tokenizer"), self._width, self._words
        delimiter = (settings.get("delimiter") if isinstance(settings, dict) else None) or " "

        def parse(line: str) -> tuple[list[str], Parsed]:
            from wordvec_cli.formats.word_lists import split_query

            query = split_query(line, width, delimiter, lambda text: lookup.index.exact(text) is not None)
            if width not in (None, len(query)):
                raise QueryError(f"expected {width} words, found {len(query)}; give one query a line")
            return query, look_up(query)

        self._write(
            (query, [one._asdict() for one in reply] if isinstance(reply, list) else reply)
            for batch in ([[(words, look_up(words))]] if words else self._batches(parse))
            for (query, _), reply in zip(batch, solve([found for _, found in batch]), strict=True)
        )

    def about_documents(self, find: Callable[[str], list[Any]], fields: Sequence[str]) -> None:
        """Answer searches for documents. `find` takes a query's text, and returns hits with the `fields`."""

        def hits(query: str) -> tuple[str, Reply]:
            return query.strip(), [dict(zip(fields, hit, strict=True)) for hit in find(query.strip())]

        batches = [[hits(as_word(" ".join(self._words)))]] if self._words else self._batches(hits)
        self._write(chain.from_iterable(batches))

    def _batches(self, parse: Callable[[str], Parsed]) -> Iterator[list[Parsed]]:
        """Parse the lines of standard input as they arrive. Those that fail are reported and skipped."""
        from wordvec_cli.formats.word_lists import read_query_lines

        if sys.stdin is not None and sys.stdin.isatty():
            log.info("Type one query a line, and end with Ctrl-D.")
        for lines in read_query_lines():
            batch = []
            for number, line in lines:
                try:
                    batch += [parse(line)] if line.strip(" \t") else []
                except QueryError as error:
                    log.error("standard input: line %d: %s", number, str(error))
                    self._failed = True
            yield batch

    def _write(self, replies: Iterable[tuple[str | list[str], Reply]]) -> None:
        """Write each query's reply as it comes. Exit 1 if a line failed."""
        from wordvec_cli.formats.tables import open_table

        with open_table(self._output, self._format) as table:
            for query, reply in replies:
                answers = [{"score": reply}] if isinstance(reply, float) else reply
                if self._format == "json":
                    rounded = [{key: _rounded(value) for key, value in one.items()} for one in answers]
                    fields = rounded[0] if isinstance(reply, float) else {"answers": rounded}
                    table.write_json({"version": 1, "query": query, **fields})
                    continue
                # Every line of a batch has the same number of columns.
                cells = [query] if isinstance(query, str) else query if self._width else [" ".join(query)]
                table.write([*([] if self._words else cells), *map(_cell, one.values())] for one in answers)
        if self._failed:
            raise click.exceptions.Exit(1)


def _cell(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:z.4f}"


def _rounded(value: str | float) -> str | float:
    return value if isinstance(value, str) else round(value, 6)
