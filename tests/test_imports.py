"""Imports run one way, also those inside functions."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import shitlib

LAYERS = [
    "errors",
    "decoding machine store text web",
    "corpus transformer",
    """collect corrections corrector duplicates embeddings language model privacy revisions rights sample
    spectra split stats""",
    "plots report study",
    "cli",
    "__main__",
]
LAYER_OF = {name: height for height, names in enumerate(LAYERS) for name in names.split()}


@pytest.fixture(scope="module")
def imports():
    """For each module, as in "corpus.table", the modules of shitlib that it names."""
    root = Path(shitlib.__file__).parent
    files = {".".join(p.relative_to(root).with_suffix("").parts): p for p in root.rglob("*.py")}
    files = {name.removesuffix(".__init__"): path for name, path in files.items() if name != "__init__"}

    def named(node):
        if isinstance(node, ast.Import):
            return [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            whole = [f"{node.module}.{alias.name}" for alias in node.names]
            return [name if name.removeprefix("shitlib.") in files else node.module for name in whole]
        return []

    def own(path):
        names = (name for node in ast.walk(ast.parse(path.read_bytes())) for name in named(node))
        return {name.removeprefix("shitlib.") for name in names if name.startswith("shitlib.")}

    return {module: own(path) for module, path in files.items()}


def package(module):
    return module.partition(".")[0]


def test_no_module_imports_from_a_layer_above(imports):
    assert {package(module) for module in imports} <= LAYER_OF.keys()
    edges = [(module, other) for module, others in imports.items() for other in others]
    assert ("corpus.table", "errors") in edges
    assert [(a, b) for a, b in edges if LAYER_OF[package(a)] < LAYER_OF[package(b)]] == []


@pytest.mark.parametrize("unit", [str, package])
def test_neither_modules_nor_packages_form_a_cycle(imports, unit):
    graph = TopologicalSorter()
    for module, others in imports.items():
        graph.add(unit(module), *{unit(other) for other in others} - {unit(module)})
    graph.prepare()  # raises a CycleError that spells the cycle out
