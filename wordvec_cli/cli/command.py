"""Click's command, with its options under headings and a warning for an option that is given twice."""

import copy

import click

from wordvec_cli.core.console import reporting_to_stderr
from wordvec_cli.core.quoting import quoted
from wordvec_cli.core.report import log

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
        """Click keeps only the last value of an option, so parse again as if each could be repeated."""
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
