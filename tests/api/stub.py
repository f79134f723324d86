"""Writes wordvec_cli/api/__init__.pyi from the functions and their options: `python -m tests.api.stub`."""

import ast
import functools
import importlib
import inspect
import textwrap
from pathlib import Path

from wordvec_cli import api
from wordvec_cli.api.keywords import option_keywords

STUB = Path(api.__file__).with_suffix(".pyi")
HEADER = "# For editors and type checkers. Do not edit it; run: python -m tests.api.stub\n"
GLUE = "\0"  # a space at which no line may break


@functools.cache
def statements(module):
    return ast.parse(inspect.getsource(importlib.import_module(module))).body


def definition(value):
    return next(one for one in statements(value.__module__) if getattr(one, "name", "") == value.__name__)


def imports_for(nodes, module):
    """The statements that give the names in `nodes` the meaning that they have in `module`."""
    bound = dict.fromkeys(vars(importlib.import_module(module)), f"from {module} import {{}}")
    for node in (node for statement in statements(module) for node in ast.walk(statement)):
        if isinstance(node, ast.ImportFrom):
            bound |= {alias.name: f"from {node.module} import {{}}" for alias in node.names}
        elif isinstance(node, ast.Import):
            bound |= {alias.name: "import {}" for alias in node.names}
    used = {one.id for node in nodes for one in ast.walk(node) if isinstance(one, ast.Name)}
    return {bound[name].format(name) for name in used & bound.keys() - set(api.__all__)}


def with_keywords(function, imports):
    node = ast.parse(ast.unparse(definition(function))).body[0]
    node.body = [ast.Expr(ast.Constant(...))]
    for argument in (*node.args.args, *node.args.kwonlyargs):
        if isinstance(argument.annotation, ast.Constant):  # in quotes
            argument.annotation = ast.parse(argument.annotation.value, mode="eval").body
    arguments, groups = node.args, {keyword.parameter for keyword in option_keywords(function).values()}
    optional = arguments.args[len(arguments.args) - len(arguments.defaults) :]
    for listed, defaults in (optional, arguments.defaults), (arguments.kwonlyargs, arguments.kw_defaults):
        for at, argument in enumerate(listed):
            if argument.arg in groups:  # the wrapper takes None for these
                defaults[at] = ast.Constant(None)
                argument.annotation = ast.BinOp(argument.annotation, ast.BitOr(), defaults[at])
    imports |= imports_for([node], function.__module__)
    for name, (_, group, spec) in option_keywords(function).items():
        owner = next(one for one in group.__mro__ if spec.name in inspect.get_annotations(one))
        fields = (one for one in definition(owner).body if isinstance(one, ast.AnnAssign))
        hint = next(one.annotation for one in fields if one.target.id == spec.name)
        imports |= imports_for([hint], owner.__module__)
        node.args.kwonlyargs.append(ast.arg(name, hint))
        node.args.kw_defaults.append(ast.Constant(spec.default))
    *decorators, line, _ = ast.unparse(node).splitlines()
    unbreakable = line.replace(" ", GLUE).replace("," + GLUE, ", ")
    lines = textwrap.wrap(unbreakable, 110, subsequent_indent=" " * 8, break_long_words=False)
    return "\n".join([*decorators, *lines, f'    """{function.__doc__ or ""}"""\n']).replace(GLUE, " ")


def render():
    imports, functions = set(), []
    for name in api.__all__:
        value = getattr(importlib.import_module(api._HOME_OF[name]), name)
        if inspect.isfunction(value) and option_keywords(value):
            functions.append(with_keywords(value, imports))
        else:
            imports.add(f"from {api._HOME_OF[name]} import {name} as {name}")
    listed = textwrap.fill(f"__all__ = {api.__all__}", 110, subsequent_indent="    ")
    return "\n".join([HEADER, *sorted(imports), "", listed, "", *functions])


if __name__ == "__main__":
    STUB.write_text(render(), encoding="utf-8")
