"""Imports run one way, in the order of the architecture page."""

import ast
import re

from helpers import ROOT


def test_each_folder_imports_only_from_those_above_it():
    order = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    package = ROOT / "spacy_ehian"
    assert {path.parent.name for path in package.glob("*/__init__.py")} == set(order)
    for rank, folder in enumerate(order):
        for path in (package / folder).rglob("*.py"):
            depth = len(path.relative_to(package).parts)
            imported = {
                node.module.split(".")[0]
                for node in ast.walk(ast.parse(path.read_text("utf8")))
                if isinstance(node, ast.ImportFrom) and node.level == depth and node.module
            }
            assert imported.isdisjoint(order[rank + 1 :]), path
