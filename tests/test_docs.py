"""Each example in the docs prints the text that follows it."""

import re
import shlex
import shutil

import pytest
from helpers import ROOT, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SCORE = re.compile(r"\d\.\d\d")
EXAMPLES = [
    pytest.param(code, output, id=page.name)
    for page in PAGES
    for code, output in re.findall(
        r"```python\n(.*?)```(?:\n\n```text\n(.*?)```)?", page.read_text("utf8"), re.S
    )
]
COMMANDS = [
    pytest.param(command, output, id=command.split()[0])
    for page in PAGES
    for command, output in re.findall(
        r"^\$ spacy-ehian (.*)\n([^$`]*)", page.read_text("utf8"), re.M
    )
]


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.default_model
@pytest.mark.parametrize(("command", "output"), COMMANDS)
def test_command(command, output):
    def words(text):
        return SCORE.sub("", text).split()

    def scores(text):
        return list(map(float, SCORE.findall(text)))

    printed = run(*shlex.split(command)).output
    assert words(printed) == words(output)
    # A score's last digit depends on the hardware.
    assert scores(printed) == pytest.approx(scores(output), abs=0.04)


@pytest.mark.default_model
@pytest.mark.parametrize(("code", "output"), EXAMPLES)
def test_example(code, output, capsys):
    exec(code, {})
    assert capsys.readouterr().out == output != ""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
