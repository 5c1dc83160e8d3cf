"""Each Python example in the docs prints the text that follows it."""

import re

import pytest
from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [
    pytest.param(code, output, id=page.name)
    for page in PAGES
    for code, output in re.findall(
        r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", page.read_text("utf8"), re.S
    )
]


@pytest.mark.default_model
@pytest.mark.parametrize(("code", "output"), EXAMPLES)
def test_example(code, output, capsys):
    exec(code, {})
    assert capsys.readouterr().out == output != ""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
