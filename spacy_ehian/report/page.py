"""The report: one page that needs no other file and no network."""

import base64
import hashlib
import html
import json
import re
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined, Template

from .contents import Table, gather
from .names import file_name

SANDBOX = "allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox"
"""What a frame must allow for the page's filters, its download and its links to work.

If the page around the frame has a Content-Security-Policy, Firefox's download also needs
`frame-src blob:` in it.
"""

# They are joined into one script, in which each uses only those before it.
_SCRIPTS = ("text", "claims", "corrections", "evidence", "cards", "view", "main")
_STYLES = ("page.css", "page.text.css", "page.cards.css", "page.media.css")
# In the data, "<" could end the script element, and half a character could not be saved.
_NOT_IN_SCRIPT = re.compile("[<\ud800-\udfff]")
# Controls, halves of characters, and the marks that show text in another order than it is read.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Page(str):
    """HTML, which a notebook shows in a frame of its own."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Verdicts" sandbox="{SANDBOX}" '
            f'style="width:100%;height:640px;border:0" srcdoc="{html.escape(self)}"></iframe>'
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"<a report of {len(self):,} characters>")


def make_page(
    claims: Iterable[Mapping[str, Any]], credibility: Table, *, title: str | None = None
) -> Page:
    """Make the report. A single claim of several statements is shown as a draft.

    claims: Each with its `claim`, its `articles`, and its results or an `error`.
    credibility: The pipeline's table of sources, or None if it is not known.
    title: The name of the draft or of the claim file.
    """
    contents = gather(claims, credibility)
    data = json.dumps(contents, ensure_ascii=False, separators=(",", ":"))
    text = _template().render(
        title=file_name(title or "") or "Verdicts",
        today=date.today(),
        contents=contents,
        data=_NOT_IN_SCRIPT.sub(lambda char: f"\\u{ord(char[0]):04x}", data),
        policy=_content_policy(),
        style=_style(),
        script=_script(),
    )
    return Page(text)


def _content_policy() -> str:
    """Give the page's Content-Security-Policy, which allows its one script and one style."""
    return (
        f"default-src 'none'; script-src {_digest(_script())}; "
        f"style-src {_digest(_style())}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _script() -> str:
    return "\n".join(_resource(f"page.{name}.js") for name in _SCRIPTS)


def _style() -> str:
    return "\n".join(map(_resource, _STYLES))


@cache
def _resource(name: str) -> str:
    return (files(__package__) / name).read_text("utf8")


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    environment.filters["visible"] = lambda text: _UNSEEN.sub("\ufffd", text)
    return environment.from_string(_resource("page.html"))
