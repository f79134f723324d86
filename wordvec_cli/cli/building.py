"""What every command is built from: `-q`, `-o`, an example, and flags derived from option classes."""

import functools
from collections.abc import Callable
from typing import Any

import click
from click.core import ParameterSource

from wordvec_cli.core.console import reporting_to_stderr
from wordvec_cli.core.options.base import Options, Spec

Callback = Callable[..., None]


def subcommand(name: str, *examples: str, **settings: Any) -> Callable[[Callback], click.Command]:
    """Make a command whose help ends with `examples`. `settings` go to Click's context."""

    def build(callback: Callback) -> click.Command:
        @functools.wraps(callback)
        def run(quiet: bool, **arguments: Any) -> None:
            quiet_for_all = click.get_current_context().find_root().params.get("quiet", False)
            with reporting_to_stderr(quiet or quiet_for_all):
                callback(**arguments)

        epilog = "\b\nExample:\n" + "\n".join(f"  {example}" for example in examples)
        command = click.command(name, epilog=epilog, context_settings=settings)(run)
        command.params.append(
            click.Option(
                ["-q", "--quiet"], is_flag=True, help="Print only warnings and errors on standard error."
            )
        )
        return command

    return build


output_option = click.option(
    "-o", "--output", default="-", metavar="FILE", help="Where to write.  [default: standard output]"
)


format_option = click.option(
    "--format",
    "table_format",
    type=click.Choice(["tsv", "csv"]),
    help="tsv keeps words as they are; csv is safe to open in a spreadsheet.  [default: tsv]",
)


def check_one_format(table_format: str | None, as_json: bool) -> None:
    if table_format and as_json:
        raise click.UsageError("give --format or --json, not both")


def options(parameter: str, group: type[Options]) -> Callable[[Callback], Callback]:
    """Add a flag for each field of `group`, and pass the checked group as `parameter`."""

    def decorate(callback: Callback) -> Callback:
        specs = group.specs()

        @functools.wraps(callback)
        def gather(**arguments: Any) -> None:
            values = {spec.name: arguments.pop(spec.name) for spec in specs}
            source = click.get_current_context().get_parameter_source
            given = {
                name: value for name, value in values.items() if source(name) is not ParameterSource.DEFAULT
            }
            callback(**arguments, **{parameter: group(**given)})

        for spec in reversed(specs):
            _flag(spec)(gather)
        return gather

    return decorate


def _flag(spec: Spec) -> Callable[[Callback], Callback]:
    switch = "on" if spec.default else None
    shown = spec.shown_default or (switch if spec.kind is bool else spec.default)
    text = spec.help if shown is None else f"{spec.help}  [default: {shown}]"
    if spec.kind is bool:
        # An option that is on by default, or inherited, needs a way to turn it off.
        names = spec.spelling if spec.default is False else f"{spec.spelling}/--no-{spec.spelling[2:]}"
        return click.option(names, spec.name, is_flag=True, default=spec.default, help=text)
    kind = click.Choice(spec.choices) if spec.choices else spec.kind
    metavar = spec.metavar or {int: "N", float: "X"}.get(spec.kind)
    many = getattr(spec, "repeatable", False)
    return click.option(
        spec.spelling, spec.name, type=kind, default=spec.default, metavar=metavar, multiple=many, help=text
    )
