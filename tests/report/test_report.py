"""The report, in a real browser where there is one."""

import shutil

import pytest
from helpers import ROWS, SAMPLE, invoke, sample_docs, verify, write
from hypothesis import given
from hypothesis import strategies as st

from spacy_ehian import render
from spacy_ehian.report.marks import describe_articles


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser):
    page, faults = browser.new_page(viewport={"width": 360, "height": 700}, offline=True), []
    page.on("request", lambda request: faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    yield lambda html: page.set_content(html) or page
    page.close()
    assert faults == []


def shown(page):
    return page.locator("article:not([hidden])").evaluate_all(
        "all => all.map(own => [own.dataset.label, Number(own.dataset.score)])"
    )


def test_marks_and_sources(show, tiny_path, tmp_path):
    invoke("annotate", SAMPLE, "-m", tiny_path, "-o", tmp_path / "r.html")
    page = show((tmp_path / "r.html").read_text())
    assert page.text_content("h1") == "6 claims"
    assert page.locator("h2").all_text_contents() == [row["claim"] for row in ROWS]
    library, mill, _, water = page.locator("article").all()[1:5]
    assert "900,000" in library.locator("h2 mark.contradicted").all_text_contents()
    assert library.locator("blockquote").text_content() == ROWS[1]["articles"][0]["text"]
    lines = mill.locator("blockquote mark").evaluate_all(
        "all => all.map(own => own.dataset.note + ' '"
        " + getComputedStyle(own).textDecorationStyle)"
    )
    assert set(lines) == {"supports solid", "refutes wavy"}
    assert "ennerby-health.example credibility 0.9" in " ".join(water.text_content().split())


def test_2000_claims_filter_and_sort(show, nlp):
    page = show(render((list(nlp.pipe(sample_docs(nlp))) * 334)[:2000]))
    given = shown(page)
    page.uncheck("[value=refuted]")
    page.select_option("[name=order]", "least")
    kept = [own for own in given if own[0] != "refuted"]
    assert shown(page) == sorted(kept, key=lambda own: own[1])
    page.select_option("[name=order]", "verdict")
    assert list(dict(shown(page))) == ["supported", "mixed", "unverified"]
    page.fill("[name=words]", "VIOLIN odile")
    assert page.text_content("output") == "333 shown"
    page.fill("[name=score]", "1.1")
    assert shown(page) == []


def test_text_stays_text_and_fits_a_phone(show, tiny_path, tmp_path):
    attack = (
        '</script><script>alert(1)</script>"><img src=x onerror=alert(1)>{{7*7}}' + "w" * 200
    )
    articles = [
        {"text": attack, "title": attack, "source": source, "file": attack}
        for source in ("javascript:alert(1)", " JaVaScRiPt:alert(1)", attack)
    ]
    row = {"id": attack, "claim": attack, "question": attack, "articles": articles}
    path = write(tmp_path / "in", row, {"claim": attack, "articles": [{attack: 1}]})
    invoke("annotate", path, "-m", tiny_path, "-o", tmp_path / "r.html")
    page = show((tmp_path / "r.html").read_text())
    assert page.locator("h2").all_text_contents() == [attack] * 2
    assert page.locator("main a, main img, main script").count() == 0
    page.evaluate("document.querySelectorAll('details').forEach(own => own.open = true)")
    widths = page.locator("html, article").evaluate_all(
        "all => all.map(own => own.scrollWidth)"
    )
    assert max(widths) <= 360


def test_in_a_notebook(show, nlp):
    frame = show(render(nlp.pipe(sample_docs(nlp)))._repr_html_()).frame_locator("iframe")
    frame.locator("[value=refuted]").uncheck()
    assert frame.locator("output").text_content() == "3 shown"


def test_only_web_addresses_are_links(nlp):
    sources = ["https://a.example/?b&c", "javascript:alert(1)"]
    page = render(verify(nlp, "<b>", [{"text": f"<i>{s}", "source": s} for s in sources]))
    assert page.count("href=") == page.count('href="https://a.example/?b&amp;c"') == 1
    assert "<i>" not in page


def test_a_doc_with_no_verdict_is_an_error(nlp):
    with pytest.raises(ValueError, match="has no verdict"):
        render(sample_docs(nlp))


@given(
    st.text("ab \n😀", min_size=1, max_size=9),
    st.integers(1, 900),
    st.lists(st.tuples(st.floats(0, 0.99), st.integers(1, 40), st.booleans()), max_size=5),
)
def test_exactly_the_evidence_is_marked(unit, n_units, places):
    text = unit * n_units
    hits = [
        {
            "article": 0,
            "start": (start := int(share * len(text))),
            "end": min(start + length, len(text)),
            "stance": "supports" if supports else "refutes",
            "credibility": 0.5,
        }
        for share, length, supports in places
    ]
    [article] = describe_articles([{"text": text}], hits, {})
    assert any(piece.text for piece in article["pieces"])
    for stance in ("supports", "refutes"):
        marked = {i for h in hits if h["stance"] == stance for i in range(h["start"], h["end"])}
        found = [piece.text for piece in article["pieces"] if stance in (piece.kind or "")]
        assert "".join(found) == "".join(text[i] for i in sorted(marked))
