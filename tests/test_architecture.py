import ast
import subprocess
import sys

import pytest

import core as vs

from .support import ROOT

# Each part of the engine may import only those before it.
LAYERS = [
    *("arrays", "errors", "progress", "threads", "data", "families", "formatting", "predictors"),
    *(
        "model_file",
        "model",
        "traps",
        "problem",
        "samples",
        "overview",
        "diagnostics",
        "cross_validation",
        "path",
        "methods",
    ),
    *("validation", "estimator", "charts", "export", "teaching", "cli", "__main__", "__init__"),
]
CORE, PAGES = sorted((ROOT / "core").rglob("*.py")), sorted((ROOT / "pages").rglob("*.py"))


def imports(file):
    """The modules that a file imports, other than for type checking, as dotted names from the root."""
    tree, package = ast.parse(file.read_text()), file.relative_to(ROOT).parts[:-1]
    tree.body = [
        node
        for node in tree.body
        if not (isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test))
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, False) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            names = [node.module] if node.module else [alias.name for alias in node.names]
            yield from ((".".join([*base, name]), bool(node.level)) for name in names)


@pytest.mark.parametrize("file", CORE, ids=lambda file: str(file.relative_to(ROOT)))
def test_the_engines_imports_run_one_way(file):
    layer = file.relative_to(ROOT / "core").parts[0].removesuffix(".py")
    for name, relative in imports(file):
        top, *rest = name.split(".")
        assert top != "pages" and (top != "streamlit" or layer == "cli")
        if top == "core":
            assert relative, "the package is installed under another name"
            assert LAYERS.index(rest[0]) <= LAYERS.index(layer)


def test_pages_use_only_the_engines_public_names():
    used = {name for file in PAGES for name, _ in imports(file)}
    assert not [name for name in used if name.startswith(("core.", "scipy", "sklearn", "statsmodels"))]


def test_shared_code_names_no_method():
    shared = [
        *(ROOT / "core" / "validation").glob("*.py"),
        *(ROOT / "core" / "export").glob("*.py"),
        *(ROOT / "core" / "charts").glob("*.py"),
    ]
    for file in [*shared, *(ROOT / "pages" / "ui").glob("*.py"), ROOT / "core" / "path.py"]:
        comparisons = [
            node for node in ast.walk(ast.parse(file.read_text())) if isinstance(node, ast.Compare)
        ]
        constants = {
            part.value for node in comparisons for part in ast.walk(node) if isinstance(part, ast.Constant)
        }
        assert not constants & vs.METHODS.keys(), file


def test_nothing_heavy_is_loaded_for_pac():
    script = "import core, sys; core.select(core.SAMPLES['pima'].problem()).default; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    ).stdout.split()
    assert "core.methods.pac" in loaded
    assert not {"streamlit", "numba", "sklearn", "statsmodels", "scipy.stats", "plotly", "dask"} & set(loaded)
