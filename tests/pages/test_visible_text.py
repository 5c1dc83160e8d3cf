"""In a generated file, every visible sentence is read, in order, and no hidden one is."""

import re
from html import escape
from itertools import count

from files import save_docx, statements, word_run
from hypothesis import given
from hypothesis import strategies as st

from spacy_ehian import read_page

WORDS = st.lists(
    st.sampled_from("pier 1936 café 2*3*4 ~~a~~ _b_ `c` <d> & # [e](f) 10³ not".split()),
    max_size=4,
).map(" ".join)


def documents(visible, hidden):
    """Give trees of wrappers, each a template, with the words of a sentence in each leaf."""
    wrappers = st.tuples(st.just(True), st.sampled_from(visible))
    wrappers |= st.tuples(st.just(False), st.sampled_from(hidden))
    nodes = st.recursive(
        WORDS,
        lambda inner: st.tuples(wrappers, st.lists(inner, min_size=1, max_size=3)),
        max_leaves=8,
    )
    return st.lists(nodes, max_size=4)


def check(tmp_path_factory, nodes, leaf, wrap, save):
    numbers, expected = count(), []

    def write(node, is_seen):
        if isinstance(node, str):
            sentence = " ".join(f"Item{next(numbers)} has {node} in it.".split())
            expected.extend([sentence] * is_seen)
            return leaf(sentence)
        (is_visible, template), children = node
        return wrap(
            template, "".join(write(child, is_seen and is_visible) for child in children)
        )

    body = "".join(write(node, True) for node in ["", *nodes, ""])
    found = " ".join(statements(read_page(save(tmp_path_factory.mktemp("page"), body))))
    assert re.findall(r"Item\d+ .*? in it\.", found.replace("^³", "³")) == expected


def saving(name, head=""):
    def save(folder, body):
        (folder / name).write_text(head + body, "utf8")
        return folder / name

    return save


def fill(template, content):
    return template.replace("{}", content)


HTML_VISIBLE = [
    *(
        f"<{tag}>{{}}</{tag}>"
        for tag in "div article section blockquote b details form".split()
    ),
    "<ul><li>{}</li></ul>",
    "<div><font color=red>{}</div>",
    "<table><tr><td>{}</td></tr></table>",
    "<table><tr><th>Name<th>Note<tr><td>x<td>{}</td></tr></table>",
    "<div class='old shown'>{}</div>",
]
HTML_HIDDEN = [
    *(f"<{tag}>{{}}</{tag}>" for tag in ("template", "nav", "dialog")),
    "<div><del>{}</del></div>",
    "<div hidden>{}</div>",
    "<div class=old>{}</div>",
    "<div class=comments>{}</div>",
    "<div style='text-decoration: line-through'>{}</div>",
]


@given(documents(HTML_VISIBLE, HTML_HIDDEN))
def test_html(tmp_path_factory, nodes):
    head = "<!doctype html><style>.old.shown { display: block } .old { display: none }</style>"
    check(
        tmp_path_factory, nodes, lambda s: f"<p>{escape(s)}</p>", fill, saving("a.html", head)
    )


@given(documents(["> ", "- ", "1. ", "<div>"], ["<div hidden>", "<del>", "~~"]))
def test_markdown(tmp_path_factory, nodes):
    def leaf(sentence):
        return re.sub(r"[^\w\s.]|_", r"\\\g<0>", sentence) + "\n\n"

    def wrap(mark, content):
        if mark == "~~":
            return re.sub(r"(?<!~~)Item.* in it\.", r"~~\g<0>~~", content)
        if mark.startswith("<"):
            return f"{mark}\n\n{content}</{mark[1:4]}>\n\n"
        indent = mark if mark == "> " else " " * len(mark)
        return mark + content.rstrip().replace("\n", f"\n{indent}") + "\n\n<!-- -->\n\n"

    check(tmp_path_factory, nodes, leaf, wrap, saving("a.md"))


WORD_VISIBLE = [
    "<w:sdt><w:sdtContent>{}</w:sdtContent></w:sdt>",
    "<w:tbl><w:tr><w:tc>{}</w:tc></w:tr></w:tbl>",
    "<w:p><w:r><w:pict><w:txbxContent>{}</w:txbxContent></w:pict></w:r></w:p>",
    *("ins", "moveTo", "hyperlink"),
]
WORD_HIDDEN = [
    "<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc>{}</w:tc></w:tr></w:tbl>",
    *("del", "moveFrom", "<w:vanish/>", "<w:dstrike/>"),
]


@given(documents(WORD_VISIBLE, WORD_HIDDEN))
def test_word(tmp_path_factory, nodes):
    def leaf(sentence):
        # Word cuts a sentence into runs at any character.
        return f"<w:p>{word_run(sentence[:3])}{word_run(escape(sentence[3:]))}</w:p>"

    def wrap(template, content):
        if "{}" in template:
            return fill(template, content)
        if template.startswith("<"):
            return content.replace("<w:rPr>", f"<w:rPr>{template}")
        return re.sub("<w:r><w:rPr>.*?</w:r>", rf"<w:{template}>\g<0></w:{template}>", content)

    check(tmp_path_factory, nodes, leaf, wrap, lambda to, body: save_docx(to / "a.docx", body))
