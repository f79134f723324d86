"""What the commands that take words share: words as arguments, and answers to one query or a batch."""

import re
import sys
from collections.abc import Callable, Sequence

import click

from wordvec_cli.core.report import log

Ask = Callable[[list[str]], Sequence[tuple[str, float]]]

_BREAKS = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})


def as_word(argument: str) -> str:
    """Bytes that the locale could not decode, as in the C locale, are UTF-8."""
    return argument.encode(errors="surrogateescape").decode(errors="surrogateescape")


json_option = click.option("--json", "as_json", is_flag=True, help="Write one JSON object for each query.")


class _WordsCommand(click.Command):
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


def check_sources(vectors: str, words: Sequence[str], output: str) -> None:
    from wordvec_cli.streams import STANDARD, check_output

    if vectors == STANDARD and not words:
        raise click.UsageError("standard input cannot hold both the vectors and the queries; give the words")
    check_output(output)


def answer(ask: Ask, words: Sequence[str], output: str, as_json: bool, width: int | None = None) -> None:
    """Answer `words` or, if there are none, each line of standard input. `width` is a query's length."""
    from wordvec_cli.analysis.search import QueryError
    from wordvec_cli.streams import STANDARD, open_output

    if words:
        answers = ask(list(words))
        with open_output(output) as stream:
            stream.write(_render(words, answers, as_json, ()))
        return

    from wordvec_cli.formats.queries import read_queries

    if sys.stdin is not None and sys.stdin.isatty():
        log.info("Type one query a line, and end with Ctrl-D.")
    failed = False
    with open_output(output) as stream:
        for number, query in read_queries(STANDARD, width):
            try:
                if width not in (None, len(query)):
                    raise QueryError(f"expected {width} words, found {len(query)}; give one query a line")
                # Every line of a batch has the same number of columns.
                stream.write(_render(query, ask(query), as_json, query if width else [" ".join(query)]))
                stream.flush()
            except QueryError as error:
                log.error("standard input: line %d: %s", number, error)
                failed = True
    if failed:
        raise click.exceptions.Exit(1)


def _render(
    query: Sequence[str], answers: Sequence[tuple[str, float]], as_json: bool, prefix: Sequence[str]
) -> bytes:
    if as_json:
        import json

        found = [{"word": word, "score": round(score, 6)} for word, score in answers]
        lines = [json.dumps({"version": 1, "query": query, "answers": found}, ensure_ascii=False)]
    else:
        rows = ([*prefix, word, f"{score:z.4f}"] for word, score in answers)
        lines = ["\t".join(cell.translate(_BREAKS) for cell in row) for row in rows]
    return "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")
