import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from inspect import ismodule

import pytest

import core as vs

from .support import ROOT

# Each part of the engine may import only those before it.
LAYERS = [
    *("support", "reading", "terms", "rows", "splitting", "fitting", "penalties", "families", "models"),
    *("problem", "path", "methods", "validation", "inspection", "charts", "export", "analysis"),
    *("teaching", "warming", "estimator", "cli", "__main__", "__init__"),
]
CORE, PAGES = sorted((ROOT / "core").rglob("*.py")), sorted((ROOT / "pages").rglob("*.py"))


def imports(file):
    """The modules that a file imports, if only for their types, as dotted names from the root."""
    tree, package = ast.parse(file.read_text()), file.relative_to(ROOT).parts[:-1]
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


def test_no_modules_of_the_engine_import_each_other():
    def name_of(file):
        return ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")

    graph = {name_of(file): {name for name, relative in imports(file) if relative} for file in CORE}
    order = list(TopologicalSorter(graph).static_order())  # raises on a circle
    assert order.index("core.models.model_file") < order.index("core.models.model")


@pytest.mark.parametrize("file", PAGES, ids=lambda file: str(file.relative_to(ROOT)))
def test_pages_use_only_the_engines_public_names(file):
    assert not [
        name for name, _ in imports(file) if name.startswith(("core.", "scipy", "sklearn", "statsmodels"))
    ]
    nodes, modules = list(ast.walk(ast.parse(file.read_text()))), {"vs": vs}
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module == "core":
            assert {alias.name for alias in node.names} <= set(vs.__all__)
            modules |= {a.name: getattr(vs, a.name) for a in node.names if ismodule(getattr(vs, a.name))}
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in modules:
            assert node.attr in modules[node.value.id].__all__


def test_few_lines_ask_what_kind_of_outcome_it_is():
    families = "|".join(vs.FAMILIES)
    asks = re.compile(
        r"\.(least_squares|gives_intervals|takes_event)\b|least_squares_link (is|==)|estimator_type =="
        r"|\b(if|not|and|or|while) [^#]*\.(classes|classifiers)\b(?!\.)"
        rf"|(==|!=| in) \(?\"({families})\"|isinstance\(.*\b(Linear|Logistic|Multinomial|Classes)\b"
    )
    elsewhere = [file for file in CORE + PAGES if not {"families", "teaching"} & set(file.parts[-2:])]
    lines = [line for file in elsewhere for line in file.read_text().splitlines() if "import" not in line]
    asking = list(filter(asks.search, lines))
    assert 0 < len(asking) <= 12, asking


def test_shared_code_names_no_method():
    classes = {method.__name__ for method in vs.METHODS.values()} | {"SearchPath", "SubsetPath"}
    folders = ("core/path", "core/validation", "core/export", "core/charts", "pages/ui")
    for file in (file for folder in folders for file in (ROOT / folder).glob("*.py")):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Compare):
                constants = {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}
                assert not constants & vs.METHODS.keys(), file
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "isinstance":
                assert not {getattr(part, "id", None) for part in ast.walk(node)} & classes, file


def test_nothing_heavy_is_loaded_for_pac():
    script = "import core, sys; core.select(core.SAMPLES['pima'].problem()).default; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    ).stdout.split()
    assert "core.methods.pac" in loaded
    assert not {"streamlit", "numba", "sklearn", "statsmodels", "scipy.stats", "plotly", "dask"} & set(loaded)
