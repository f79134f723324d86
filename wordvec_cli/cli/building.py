"""What every command is built from: its help, `-q`, `-o`, and flags derived from option classes."""

import copy
import functools
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from wordvec_cli.core.console import reporting_to_stderr
from wordvec_cli.core.messages import log, quoted
from wordvec_cli.core.options.base import Options, Spec
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.core.options.vector_files import ReadOptions

# A flag has the same heading in every command. The everyday ones have none, and come first.
HEADINGS = {
    "Tables": "--field --where --group-by --input-format --no-quoting",
    "Tokens": "--tokenizer --lowercase --normalize --dictionary-forms --user-dict --token-delimiter "
    "--delimiter --swap --swap-seed",
    "Tuning": "--max-vocab --loss --negative --noise-exponent --sample --lr --fixed-window --buckets --x-max "
    "--alpha --export --context-share --center --direction --components --penalty --rounds --shrinkage "
    "--seed",
    "Starting from vectors": "--init --freeze --drift",
    "Checkpoints": "--checkpoint --checkpoint-every --resume",
    "Output": "--format --json --digits --dtype",
    "Reading files": "--encoding --errors --spaced-words --vectors-encoding --vectors-errors",
    "Running": "--threads --memory --temp-dir --scheduler --round-pairs --device --quiet --help",
}
_HEADING_OF = {flag: heading for heading, flags in HEADINGS.items() for flag in flags.split()}
_TABLE_FORMATS = "tsv keeps words as they are; csv is safe to open in a spreadsheet."

Callback = Callable[..., None]
Decorator = Callable[[Callback], Callback]
Target = TypeVar("Target", bound=Callback | click.Command)


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in ("Options", *HEADINGS)}
        for param in self.get_params(ctx):
            if isinstance(param, click.Option) and (entry := param.get_help_record(ctx)):
                sections[_HEADING_OF.get(max(param.opts, key=len), "Options")].append(entry)
        for heading in filter(sections.get, sections):
            with formatter.section(heading):
                formatter.write_dl(sections[heading])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["typed"] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        with reporting_to_stderr(ctx.params.pop("quiet") or ctx.find_root().params.get("quiet", False)):
            self._warn_of_repeats(ctx)
            super().invoke(ctx)

    def _warn_of_repeats(self, ctx: click.Context) -> None:
        """Warn of an option repeated with different values, since Click silently keeps only the last."""
        # Parsing again, as if each option could be repeated, recovers the earlier values.
        single = [copy.copy(one) for one in self.params if isinstance(one, click.Option) and not one.multiple]
        parser = self.make_parser(ctx)
        for option in single:
            option.multiple = True
            option.add_to_parser(parser, ctx)
        found = parser.parse_args(ctx.meta["typed"])[0]
        for option in single:
            if len(set(values := found.get(option.name, ()))) > 1:
                last = "" if option.is_flag else f", {quoted(values[-1])},"
                flags = "/".join(option.opts + option.secondary_opts)
                log.warning(f"{flags} was given {len(values)} times, and only the last{last} is used")


def subcommand(*examples: str, cls: type[Command] = Command) -> Callable[[Callback], click.Command]:
    """Make a command of a function's name, which takes `-q` and whose help ends with `examples`."""
    epilog = "\b\nExample:\n" + "\n".join(f"  {example}" for example in examples)
    return lambda callback: quiet_option(click.command(cls=cls, epilog=epilog)(callback))


def flag(usage: str, help: str, *names: str, **settings: Any) -> Callable[[Target], Target]:
    """Add a flag to a command. `usage` is as the help shows it, as in "--after VECTORS"."""
    spelling, _, metavar = usage.partition(" ")
    return click.option(spelling, *names, metavar=metavar or None, help=help, **settings)


def format_option(help: str, *formats: str) -> Decorator:
    return flag("--format", f"{help}  [default: by suffix, else {formats[0]}]", type=click.Choice(formats))


quiet_option = flag("--quiet", "Print only warnings and errors on standard error.", "-q", is_flag=True)
output_option = flag("--output FILE", "Where to write.  [default: standard output]", "-o", default="-")


def corpus_options(run: type[RunOptions] = RunOptions, **text: Any) -> Decorator:
    """Add CORPUS, with the flags for reading it and for running. `text` has keywords for `options()`."""
    argument = click.argument("corpus", nargs=-1, required=True)
    return lambda callback: argument(options("text", TextOptions, **text)(options("run", run)(callback)))


def vectors_options(*, spaced_words: bool) -> Decorator:
    """Add the flags for reading vectors where `--encoding` and `--errors` are a corpus's, and pass `read`."""
    encoding, errors, spaced = ReadOptions.specs()
    renamed = [
        replace(spec, name=f"vectors_{spec.name}", help=f"As {spec.spelling}, for the vectors.")
        for spec in (encoding, errors)
    ]
    return options("read", ReadOptions, flags=[*renamed, spaced] if spaced_words else renamed)


def table_options(*more_formats: str) -> Decorator:
    """Add `-o`, `--format` and `--json`, and pass `output` and its `format`: tsv, csv, json or another."""

    def decorate(callback: Callback) -> Callback:
        @output_option
        @format_option(_TABLE_FORMATS, "tsv", "csv", *more_formats)
        @flag("--json", "Write JSON, as an output named .json does.", "as_json", is_flag=True)
        @functools.wraps(callback)
        def gather(output: str, format: str | None, as_json: bool, **arguments: Any) -> None:
            from wordvec_cli.formats.tables import table_format

            if format and as_json:
                raise click.UsageError("give --format or --json, not both")
            chosen = table_format(output, "json" if as_json else format, *more_formats)
            callback(**arguments, output=output, format=chosen)

        return gather

    return decorate


def options(
    parameter: str, group: type[Options], unused: Collection[str] = (), flags: list[Spec] | None = None
) -> Decorator:
    """Add a flag for each field of `group`, and pass the checked group as `parameter`.

    The `unused` fields mean nothing to this command: their flags leave its help, and warn if given.
    `flags` replace the group's own, where another group has taken their names.
    """

    def decorate(callback: Callback) -> Callback:
        specs = flags or group.specs()

        @functools.wraps(callback)
        def gather(**arguments: Any) -> None:
            context, given = click.get_current_context(), {}
            for spec in specs:
                value = arguments.pop(spec.name)
                if context.get_parameter_source(spec.name) is ParameterSource.DEFAULT:
                    continue
                if spec.name in unused:
                    log.warning(f"{spec.spelling} means nothing to {context.info_name}, and is ignored")
                else:
                    given[spec.name] = value
            callback(**arguments, **{parameter: group.from_user(given)})

        for spec in reversed(specs):
            _flag_for(spec, hidden=spec.name in unused)(gather)
        return gather

    return decorate


def _flag_for(spec: Spec, hidden: bool) -> Decorator:
    switch = "on" if spec.default else None
    shown = spec.shown_default or (switch if spec.kind is bool else spec.default)
    text = spec.help if shown is None else f"{spec.help}  [default: {shown}]"
    shared = {"default": spec.default, "hidden": hidden}
    if spec.kind is bool:
        # An option that is on by default, or inherited, needs a way to turn it off.
        names = spec.spelling if spec.default is False else f"{spec.spelling}/--no-{spec.spelling[2:]}"
        return flag(names, text, spec.name, is_flag=True, **shared)
    kind = click.Choice(spec.choices) if spec.choices else spec.kind
    metavar = spec.metavar or {int: "N", float: "X"}.get(spec.kind, "")
    return flag(f"{spec.spelling} {metavar}", text, spec.name, type=kind, multiple=spec.repeatable, **shared)
