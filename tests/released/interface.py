"""Prints what programs may rely on. At a release, keep it as `COMMIT/interface.json` in this folder."""

import dataclasses
import inspect
import json

import click

from wordvec_cli import api
from wordvec_cli.cli.main import COMMANDS, wordvec


def flags(name):
    """Each flag of a command, with its choices."""
    params = wordvec.get_command(click.Context(wordvec), name).params
    return {
        flag: list(getattr(param.type, "choices", []))
        for param in params
        if isinstance(param, click.Option)
        for flag in param.opts + param.secondary_opts
    }


def parameters(value):
    """Of a function or a data class. Those that a caller may leave out end in `=`."""
    if inspect.isclass(value) and not dataclasses.is_dataclass(value):
        return {"positional": [], "keyword": []}
    found = inspect.signature(value).parameters.values()
    names = [
        (one.kind == one.KEYWORD_ONLY, one.name + "=" * (one.default is not one.empty or "*" in str(one)[0]))
        for one in found
    ]
    return {
        "positional": [name for is_keyword, name in names if not is_keyword],
        "keyword": [name for is_keyword, name in names if is_keyword],
    }


if __name__ == "__main__":
    groups = {
        "commands": {name: flags(name) for name in COMMANDS},
        "api": {name: parameters(getattr(api, name)) for name in api.__all__},
    }
    lines = [
        f'"{group} {name}": {json.dumps(one)}' for group in groups for name, one in groups[group].items()
    ]
    print("{\n" + ",\n".join(lines) + "\n}")  # noqa: T201
