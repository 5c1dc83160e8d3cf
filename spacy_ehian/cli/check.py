"""The command that verifies one claim, or a whole draft, against saved pages."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..jobs import outputs
from ..jobs.drafts import CheckedDraft, Draft, check_draft
from ..jobs.gate import Gate
from ..jobs.job import load_for_job, verified
from ..jobs.matches import Matches
from ..jobs.survey import check_apart
from ..pages.reading import is_page, read_page, walk
from ..pages.text_files import check_encoding
from ..report.errors import say
from ..report.terminal import print_draft, print_verdict
from ..schema.claims import MAX_ARTICLES, MAX_TOTAL_CHARS
from ..schema.rows import Row, parse_row
from ..training.configs import DEFAULT
from .annotate import finish
from .options import Gating, Model, Verifying

if TYPE_CHECKING:
    from spacy.language import Language


def check(
    claim: Annotated[
        str,
        Argument(
            help="A claim in quotes, or the file of a draft.",
            metavar="CLAIM|DRAFT",
            show_default=False,
        ),
    ],
    pages: Annotated[
        list[Path] | None,
        Argument(
            help="Text, Markdown, HTML, PDF, Word, Excel, CSV or JSON files, or folders.",
            metavar="[SOURCES]...",
            show_default=False,
        ),
    ] = None,
    *,
    question: Annotated[str | None, Option(help="The question that the claim answers.")] = None,
    url: Annotated[
        str | None, Option(help="Where the claim appeared. That page is not evidence.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write a .html report, .jsonl or a spreadsheet too."),
    ] = None,
    encoding: Annotated[
        str, Option("--page-encoding", "--encoding", help="Of text and Markdown files.")
    ] = "utf-8",
    model: Model = DEFAULT,
    verifying: Verifying,
    gating: Gating,
) -> None:
    """Verify one claim, or each statement of a draft, against sources."""
    if bool(pages) == bool(verifying.collection):
        raise ValueError("Give the pages to read after the claim, or else --collection.")
    if output is not None:
        outputs.check_output(output)
    draft, gate = _read_draft(claim, check_encoding(encoding)), gating.gate()
    for path in [*(pages or ()), draft.path if draft else None]:
        check_apart(output, path)
    spec = verifying.spec(model, encoding, output)
    unread: list[Path] = []
    articles = list(_read_pages(pages or [], encoding, draft, unread))
    if pages and not articles:
        raise ValueError(
            f"There is no source that can be read{', but the draft' * bool(draft)}."
        )
    info = {key: value for key, value in (("question", question), ("url", url)) if value}
    fields = {"claim": draft.text if draft else claim, **info, "articles": articles}
    row = parse_row(fields, with_gold=False)
    from ..pipeline.component import find_verifier

    nlp, collection = load_for_job(spec)
    gate.check(find_verifier(nlp).labels)
    if draft is None:
        n_failed = _check_claim(nlp, row, gate, output)
    else:
        is_numbered = [Path(article["file"]) for article in articles] == pages
        checked = check_draft(nlp, draft, row, is_numbered=is_numbered)
        n_failed = _check_draft(nlp, checked, gate, output)
    finish(n_failed, is_incomplete=bool(unread or collection.n_left_out))


def _check_claim(nlp: Language, row: Row, gate: Gate, output: Path | None) -> int:
    [(_, result)] = verified(nlp, [row])
    print_verdict(row, result)
    _say_matches(nlp, result.get("articles", row.articles))
    if output is not None:
        outputs.write_output(outputs.Annotated.of_rows("", [(row, result)]), nlp, output)
    return gate.fails(result["veracity"])


def _check_draft(nlp: Language, checked: CheckedDraft, gate: Gate, output: Path | None) -> int:
    failing = [gate.fails(result["veracity"]) for _, result in checked.statements]
    print_draft(str(checked.draft.path), checked.statements, failing, checked.n_passed_over)
    _say_matches(nlp, checked.result["articles"])
    if output is not None:
        outputs.write_output(checked.annotated(output), nlp, output)
    return sum(failing)


def _say_matches(nlp: Language, articles: list[dict[str, Any]]) -> None:
    from ..pipeline.component import find_verifier

    matches = Matches(find_verifier(nlp).credibility)
    matches.add(articles)
    matches.say()


def _read_draft(given: str, encoding: str) -> Draft | None:
    """An argument that looks like a file is one, so that a mistyped name is never a claim."""
    path = Path(given)
    if is_page(path) and not os.path.exists(given):
        raise ValueError(
            f"The draft {given} does not exist. If that is a claim, end it with a full stop."
        )
    if os.path.isdir(given):
        raise ValueError(
            f"{given} is a folder. Give a claim or a draft first, then the sources."
        )
    return Draft.read(path, encoding) if os.path.isfile(given) else None


def _read_pages(
    paths: list[Path], encoding: str, draft: Draft | None, unread: list[Path]
) -> Iterator[dict[str, Any]]:
    """A file that is named must be read. One in a folder may be left out, and is then named."""
    files = [
        (file, path.is_dir())
        for path in paths
        for file in (walk(path) if path.is_dir() else [path])
    ]
    too_many = ValueError(
        f"These pages are past the limit of {MAX_ARTICLES:,} articles, or {MAX_TOTAL_CHARS:,} "
        "characters, a claim. Search their folder with --collection."
    )
    if sum(is_page(file) for file, _ in files) > MAX_ARTICLES:
        raise too_many
    n_chars = 0
    for file, is_in_folder in files:
        try:
            page = read_page(file, str(file), encoding)
        except ValueError as error:
            if not is_in_folder:
                raise
            say(f"Left out: {error}")
            unread.append(file)
            continue
        if draft is not None and draft.is_same(page):
            continue
        if (n_chars := n_chars + len(page["text"])) > MAX_TOTAL_CHARS:
            raise too_many
        yield page
