"""Lets a function take the fields of its option groups as keywords, as the command takes them as flags."""

import difflib
import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from wordvec_cli.core.messages import OptionError
from wordvec_cli.core.options.base import SECOND_NAMES, Options, Spec

_OURS_FOR_GENSIMS = {
    "vector_size": "dim",
    "size": "dim",
    "sg": "model",
    "hs": "loss",
    "workers": "threads",
    "alpha": "lr",
    "iter": "epochs",
    "ns_exponent": "noise_exponent",
    "shrink_windows": "fixed_window",
    "max_final_vocab": "max_vocab",
    "min_n": "subwords",
    "max_n": "subwords",
    "bucket": "buckets",
    "sentences": "corpus",
    "corpus_file": "corpus",
    "topn": "count",
    "restrict_vocab": "top",
    "limit": "top",
}


class UnknownKeywordError(OptionError, TypeError):
    pass


class Keyword(NamedTuple):
    """A field of the `group` that a function takes as its `parameter`."""

    parameter: str
    group: type[Options]
    spec: Spec


def option_keywords(function: Callable[..., Any]) -> dict[str, Keyword]:
    """Find the fields of each parameter whose default is an option group."""
    keywords: dict[str, Keyword] = {}
    for parameter in (parameters := inspect.signature(function).parameters).values():
        for spec in parameter.default.specs() if isinstance(parameter.default, Options) else ():
            name = SECOND_NAMES.get(spec.name, spec.name) if spec.name in keywords else spec.name
            if name not in parameters:
                keywords.setdefault(name, Keyword(parameter.name, type(parameter.default), spec))
    return keywords


def taking_keywords(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a function so that it checks its option groups, and takes their fields as keywords too.

    None stands for a group's defaults. A keyword wins over a group's value.
    """
    signature, keywords = inspect.signature(function), option_keywords(function)
    parameters, groups = signature.parameters, {one.parameter: one.group for one in keywords.values()}

    @functools.wraps(function)
    def call(*positional: Any, **named: Any) -> Any:
        values: dict[str, dict[str, Any]] = {parameter: {} for parameter in groups}
        for name in [name for name in named if name not in parameters]:
            if name not in keywords:
                remedy = _remedy(name, [*parameters, *keywords])
                raise UnknownKeywordError(f"{function.__name__}() has no keyword {name!r}; {remedy}")
            values[keywords[name].parameter][name] = named.pop(name)
        bound = signature.bind(*positional, **named)
        for name, group in groups.items():
            given = group.given(bound.arguments.get(name))
            bound.arguments[name] = given.from_user(given.explicit | values[name]) if values[name] else given
        return function(*bound.args, **bound.kwargs)

    shown = [one.replace(default=None) if one.name in groups else one for one in parameters.values()]
    for name, keyword in keywords.items():
        shown.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=keyword.spec.default))
    vars(call)["__signature__"] = signature.replace(parameters=shown)
    call.__module__ = str(__package__)  # where pickle looks for it
    return call


def _remedy(name: str, known: list[str]) -> str:
    if (ours := _OURS_FOR_GENSIMS.get(name)) in known:
        return f"that is gensim's name, and ours is {ours!r}"
    return f"the nearest is {difflib.get_close_matches(name, known, 1, cutoff=0)[0]!r}"
