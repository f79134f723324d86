"""Numba may move its private parts in any release. These tests name the one that moved."""

import re
from pathlib import Path
from pkgutil import resolve_name

import numba
import pytest

PACKAGE = Path(__file__).parents[2] / "wordvec_cli"
MOVED = (
    f"Numba {numba.__version__} has changed {{}}; mend kernels/numba_internals.py, or narrow the dependency"
)


@pytest.mark.parametrize(
    "name",
    [
        "cgutils:unpack_tuple",
        "cgutils:pack_array",
        "cgutils:do_boundscheck",
        "cgutils:get_or_insert_function",
        "compiler:CompileResult._reduce",
        "compiler:CompileResult._rebuild",
        "compiler:Compiler.compile_extra",
        "compiler:Flags.no_compile",
        "codegen:JITCodeLibrary._optimize_functions",
        "codegen:JITCodeLibrary._get_module_for_linking",
        "dispatcher:Dispatcher.get_call_template",
        "serialize:dumps",
        "typing.templates:AbstractTemplate",
        "typing.templates:infer_global",
        "cpu:CPUTargetOptions._nrt",
        "cpu:CPUTargetOptions.no_cfunc_wrapper",
        "cpu:CPUTargetOptions.no_cpython_wrapper",
    ],
)
def test_each_private_name_is_still_there(name):
    try:
        resolve_name(f"numba.core.{name}")
    except (ImportError, AttributeError):
        pytest.fail(MOVED.format(name))


def test_a_dispatcher_still_asks_the_cache_that_it_is_given():
    from wordvec_cli.kernels.numba_internals import compile_lazily, deserialize, serialize

    class Cache:
        payload = cache_path = None

        def load_overload(self, signature, context):
            return self.payload and deserialize(self.payload, context)

        def save_overload(self, signature, compiled):
            self.payload = serialize(compiled)

    cache = Cache()
    first, second = (compile_lazily(lambda x: x + 1, cache) for _ in range(2))
    assert first(1) == second(1) == 2
    assert cache.payload, MOVED.format("how a dispatcher saves to its _cache")
    assert not second.stats.cache_misses, MOVED.format("how a dispatcher loads from its _cache")


def test_no_other_module_uses_them():
    private = re.compile(r"numba\.core|\._(cache|reduce|rebuild)\b|_nrt\b")
    users = [path.name for path in PACKAGE.rglob("*.py") if private.search(path.read_text(encoding="utf-8"))]
    assert users == ["numba_internals.py"]
