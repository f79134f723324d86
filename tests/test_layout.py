import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]


def imports_of(path):
    statements = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
    return {
        name
        for one in statements
        for alias in one.names
        for name in (one.module, f"{one.module}.{alias.name}")
    }


def test_no_two_files_import_each_other():
    paths = ROOT.glob("wordvec_cli/**/*.py")
    names = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in paths
    }
    imported = {name: imports_of(path) & names.keys() - {name} for name, path in names.items()}
    assert "wordvec_cli.core.messages" in imported["wordvec_cli.cli.main"]
    assert not [(one, other) for one in imported for other in imported[one] if one in imported[other]]
