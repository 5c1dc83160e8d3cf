"""A web page or a Markdown file is read as a browser shows it."""

import pytest
from files import save_html, statements

from spacy_ehian import read_page
from spacy_ehian.pages import markdown
from spacy_ehian.schema.sources import credibility_of


@pytest.fixture
def page(tmp_path):
    def read(content, suffix=".html"):
        path = tmp_path / f"a{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_page(path)

    return read


def test_a_page_has_its_title_and_address(tmp_path):
    assert read_page(save_html(tmp_path / "a.htm", "It opened.", title="News"), "n") == {
        "text": "It opened.",
        "title": "News",
        "source": "https://www.herald.example/news/1",
        "file": "n",
    }


@pytest.mark.parametrize(
    "other",
    [
        "<!-- saved from url=(0020)https://low.example/ -->",
        "<!--\n Page saved with SingleFile \n url: https://low.example/ \n-->",
        '<meta property="og:url" content="https://low.example/">',
    ],
)
def test_a_page_cannot_borrow_credibility(page, other):
    found = page(f'<link rel="Canonical" href="https://high.example/a">{other}<p>Unsafe.</p>')
    assert credibility_of(found, {"high.example": 0.9, "low.example": 0.1}) == 0.1
    assert credibility_of(found, {"high.example": 0.9}) == 0.5


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("14<sup><a href='#n2'>2</a></sup>, all", "14, all"),
        ("14<a href='#n2'><sup>2</sup></a> isles", "14 isles"),
        ("14<a href='#n2'>2</a> in table <a href='#t'>3</a>", "14 in table 3"),
        ("14<sup>[2]</sup> and 15<sup>3,4</sup> and 16<sup>*</sup>", "14 and 15 and 16"),
        ("14<sup>2</sup> isles<p><sup>2</sup> At low tide.", "14 isles\n\n[2] At low tide."),
        ("It closed.<sup>2</sup> Boats<sup>7</sup> left.", "It closed. Boats left."),
        ("2<sup>8</sup> and 10<sup>−3</sup> m<sup>2</sup>", "2^8 and 10^-3 m^2"),
        ("10<span style='vertical-align: super'>3</span>", "10^3"),
        ("<math><msup><mn>10</mn><mn>3</mn></msup></math>", "10^3"),
        ("1<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1 1/2"),
        ("1<sup>1</sup>/<sub>2</sub> on the 1<sup>st</sup>", "1 1/2 on the 1st"),
        ("H<sub>2</sub>O and 101<sub>2</sub> and <sup>14</sup>C", "H2O and 101_2 and ^14C"),
        ("<div style='display:flex'><span>14</span><span>2</span></div>", "14 2"),
        ("un&shy;<b>safe</b> <span style='display:block'>now</span>", "unsafe\n\nnow"),
        (
            "no evidence that<br>Lee lied.<br>Note: none",
            "no evidence that Lee lied.\n\nNote: none",
        ),
        ("<dl><dt>Opened<dd>1936</dl><h2>Tolls</h2>", "Opened:\n\n- 1936\n\n## Tolls"),
        ("<pre><code>a[1] = 2\n```\n</code></pre>", "````\na[1] = 2\n```\n````"),
    ],
)
def test_inline_forms(page, html, text):
    assert page(html)["text"] == text


@pytest.mark.parametrize(
    "text",
    [
        "It is ~~5~~ or a*b*c and __init__.",
        "> 50% agreed.",
        "- 5 degrees was the low.",
        "# of cases was 4.",
        "~~~ It is `odd` and [a](b).",
        "``` It opened.",
    ],
)
def test_literal_marks_reach_the_model_as_they_are(page, text):
    html = f"<p>{text.replace('>', '&gt;')}</p><p>Use <code>rows[2]</code>, *not* that.</p>"
    assert statements(page(html)) == [text, "Use rows[2], *not* that."]


@pytest.mark.parametrize(
    "html",
    [
        "<s><p>No.</p></s>",
        "<div hidden><p>No.</p></div>",
        "<p style='DISPLAY : None !important'>No.</p>",
        "<p style='opacity:0'>No.</p><p style='font-size:0'>No.</p>",
        "<p style='color:#fff'>No.</p><p style='color:transparent'>No.</p>",
        "<p style='position:absolute;left:-9999px'>No.</p>",
        "<p style='height:0;overflow:hidden'>No.</p>",
        "<style>div>.b, p::before{text-decoration:red line-through}</style><div><p class=b>No.",
        "<style>#a{display:none}p{display:block}</style><p id=a>No.</p>",
        "<style>@media screen and (min-width:40em){i{visibility:hidden}}</style><i>No.",
        "<link rel=stylesheet href=https://a.example/a.css><p class=sr-only>No.</p>",
        "<link rel=stylesheet href='a_files/s.css?v=1'><p class=old>No.</p>",
        "<template>No.</template><dialog>No.</dialog><noscript>No.</noscript><img alt=No.>",
        "<aside>No.</aside><footer>No.</footer><div class=cookieBanner>No.</div>",
        "<div class=sidebar><p>No.</div><ul class=menu><li><a href=/>No.</a></ul>",
        "<section id=comments><article><p>Correction: it is longer.</article></section>",
    ],
)
def test_what_is_not_seen_is_not_read(page, tmp_path, html):
    (tmp_path / "a_files").mkdir()
    (tmp_path / "a_files/s.css").write_text(".old { display: none }")
    assert page(f"<!doctype html><main><article>Yes.</article></main>{html}")["text"] == "Yes."


@pytest.mark.parametrize(
    "html",
    [
        "<style>body{display:none}@media print{p{display:none}}</style><p>{}",
        "<style>@media (max-width:600px){p{display:none}}</style><p>{}",
        "<style>p{display:none}p.a{display:block}p:hover{display:none}</style><p class=a>{}",
        "<p style='opacity:0;transition:opacity 1s'>{}",
        "<div style='visibility:hidden'><p style='visibility:visible'>{}",
        "<div style='background:#000'><p style='color:#fff'>{}",
        "<details><summary>More</summary>{}</details>",
        "<button aria-controls=a>More</button><p id=a hidden>{}",
        "<p hidden>No.<section>{}</section>",
        "<article>One.</article><article><aside>{}</aside></article>",
        "<article>One.</article><aside class=correction>{}</aside>",
        "<article>One.</article><footer><p>Update: {}</footer>",
        "<div class='has-sidebar comments-open'><p>One.</div><p>{}",
        "<div class=newsletter><p>{}</div>",
        "<p>The first paragraph is longer.<section id=related-work><p>{}</section>",
        "<table><tr><td><h1>News</h1><td><p>{}<tr><td>a<td>b</table>",
        "<p>One.</p></body></html><script src=a.js /><p>{}",
        pytest.param("<font>Item<br>" * 4000 + "{}", id="unclosed"),
        pytest.param(
            f"<script>{''.join(f'i<b.n{n};' for n in range(11_000))}</script>{{}}", id="js"
        ),
        pytest.param(
            f"<p>One.<img src='data:image/png;base64,{'A' * 11_000_000}'><p>{{}}", id="image"
        ),
    ],
)
def test_what_is_seen_is_never_lost(page, html):
    assert "It opened." in page(html.replace("{}", "It opened."))["text"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td>Town<td>Size<td>Year<tr><td>A|B<td><td>1820", [r"Town: A\|B; Year: 1820."]),
        (
            "<tr><th rowspan=2>Town<th colspan=2>Size<tr><th>2019<th>2020"
            "<tr><td rowspan=2>Ash<td>1<td>2<tr><td colspan=2>3",
            [
                "Town: Ash; Size 2019: 1; Size 2020: 2.",
                "Town: Ash; Size 2019: 3; Size 2020: 3.",
            ],
        ),
        ("<tr><th>Opened<td>May<tr><th>Length<td>4 m", ["Opened; May.", "Length; 4 m."]),
        ("<tr><td>Ash<td>8200<td>5<tr><td>Elm<td>14<td>6", ["Ash; 8200; 5.", "Elm; 14; 6."]),
        ("<tr><th>A<th>B<tr hidden><td>1<td>2<tr><td><s>3</s><td><p>4<p>5", ["B: 4; 5."]),
        (
            "<caption>Tolls</caption><tr><th>A<th>B<tr><td colspan=2>North<tr><td>1<td>2",
            ["Tolls:", "North:", "A: 1; B: 2."],
        ),
    ],
)
def test_each_value_keeps_its_row_and_column(page, rows, expected):
    assert statements(page(f"<table>{rows}</table>")) == expected


@pytest.mark.parametrize(
    ("head", "encoding"), [("<meta charset=latin1>", "cp1252"), ("", "cp1252"), ("", "utf-16")]
)
def test_a_pages_encoding(page, head, encoding):
    text = "The café’s “best” tea costs £5."
    assert page(f"{head}<p>{text}".encode(encoding))["text"] == text


@pytest.mark.parametrize(
    ("content", "suffix", "message"),
    [
        (b"<meta charset=utf-8><p>caf\xe9", ".html", "not UTF-8"),
        ("<div>" * 10_001, ".html", "levels of nesting"),
        ("".join(f"<p><b id={n}>x" for n in range(9000)), ".html", "never closed"),
        ("<p " + " ".join(f"a{n}" for n in range(9000)) + ">x", ".html", "attributes"),
        ("<table>" + f"<tr><th colspan=999>{'a' * 9000}<th>b" * 3, ".html", "2,000,000 char"),
        ("[" * 1_900_000, ".md", "50,000 brackets"),
        (">" * 200 + " Deep.", ".md", "levels of nesting"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_whole_is_refused(page, content, suffix, message):
    with pytest.raises(ValueError, match=f"a{suffix} cannot be read.*{message}"):
        page(content, suffix)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_markdown_keeps_its_structure_and_loses_its_marks(page, newline):
    text = (
        '---\ntitle: "Bridge"\nurl: https://a.example/b\n---\n# News\n\n'
        "It **opened** in\n~~1932~~<del>1933</del> [1936](https://c.example).\n"
        "<!-- draft -->\n\n"
        "A List<String> holds 2*3*4 or 10<sup>3</sup> <title> items.\n\n"
        "<div hidden>\n\nIt closed.\n\n</div>\n\nA | B\n-|-\n1 | 2\n"
    )
    found = page(text.replace("\n", newline), ".md")
    assert (found["title"], found["source"]) == ("Bridge", "https://a.example/b")
    assert statements(found) == [
        "News.",
        "It opened in 1936.",
        "A List<String> holds 2*3*4 or 10^3 <title> items.",
        "A: 1; B: 2.",
    ]


def test_markdown_lists_are_read_to_their_limit(page):
    levels = [f"Level {n}." for n in range(markdown.MAX_LIST_DEPTH)]
    text = "".join(f"{'  ' * n}- {level}\n" for n, level in enumerate(levels))
    assert statements(page(f"{text}\nAfter.", ".md")) == [*levels, "After."]
