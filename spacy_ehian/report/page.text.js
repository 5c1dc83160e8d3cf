// Draw a text from its blocks, styles and marks. A user's words only ever become text nodes.

// Controls, and the marks that show text in another order than it is read.
const UNSEEN = /[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const CONTEXT_CHARS = 180;
// In an excerpt, a row of a wider table is shown as a list of its columns.
const MAX_EXCERPT_COLUMNS = 4;

const visible = (string) => string.replace(UNSEEN, "\ufffd");
const overlaps = (a, b) => a.start < b.end && b.start < a.end;
const byId = (id) => document.getElementById(id);
const plural = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// Make an element from "tag.class.class" and its children. Empty children are skipped.
function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) element.append(typeof child === "string" ? visible(child) : child);
  }
  return element;
}

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function button(name, label, onclick) {
  return Object.assign(make(name, label), { type: "button", onclick });
}

// A label within a text. Its brackets are not seen, but set it apart when the text is copied.
function tag(kind, ...label) {
  const [open, close] = [" [", "]"].map((bracket) => make("span.unseen", bracket));
  return make(`span.tag.${kind}`, open, label, close);
}

// Find the first of some ordered items that passes a test.
function firstIndex(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

// Give those of some ordered, separate spans that overlap a range.
function within(spans, { start, end }) {
  return spans.slice(
    firstIndex(spans, (span) => span.end > start),
    firstIndex(spans, (span) => span.start >= end),
  );
}

class LaidOutText {
  constructor({ text, blocks, styles }) {
    this.string = text;
    this.blocks = blocks;
    this.styles = styles.map(([start, end, kind]) => ({ start, end, kind }));
  }

  // Offsets count characters, but a JavaScript string counts an emoji as two.
  get characters() {
    return (this.split ??= /[\ud800-\udbff]/.test(this.string) ? [...this.string] : this.string);
  }

  get whole() {
    return { start: 0, end: this.characters.length };
  }

  slice({ start, end }) {
    const slice = this.characters.slice(start, end);
    return typeof slice === "string" ? slice : slice.join("");
  }

  stylesOf({ start, end }) {
    const from = (offset) => firstIndex(this.styles, (style) => style.start >= offset);
    return this.styles.slice(from(start), from(end));
  }

  // Widen a span by some context, and stop at a sentence if one is near, or else at a word.
  around(span) {
    const edge = { start: Math.max(span.start - CONTEXT_CHARS, 0), end: span.end + CONTEXT_CHARS };
    let before = this.slice({ start: edge.start, end: span.start });
    let after = this.slice({ start: span.end, end: edge.end });
    if (edge.start > 0)
      before = (before.match(/(?:[.!?]\s|\n)(.*)/s) ?? before.match(/\s(.*)/s))?.[1];
    if (edge.end < this.whole.end)
      after = (after.match(/(.*(?:[.!?](?=\s)|\n))/s) ?? after.match(/(.*)\s/s))?.[1];
    // The caption names the span's page, so its context stays on that page.
    const [lead, tail] = [before?.split("\f").at(-1), after?.split("\f")[0]];
    const size = (string = "") => [...string].length;
    return { start: span.start - size(lead), end: span.end + size(tail) };
  }
}

// marks: Spans with a `kind`, and a `label` to put after them.
// statements: Ordered spans, each of which gets the elements that draw it in its `pieces`.
class Drawing {
  constructor(text, { marks = [], statements = [], paged = false } = {}) {
    Object.assign(this, { text, marks, statements, paged });
    for (const statement of statements) statement.pieces = [];
  }

  whole() {
    return this.draw([this.text.whole], false);
  }

  // Show each span in its context. With no span, show how the text opens.
  excerpt(spans) {
    const ranges = [];
    for (const span of (spans.length ? [...spans] : [{ start: 0, end: 0 }]).sort(
      (a, b) => a.start - b.start,
    )) {
      const [range, last] = [this.text.around(span), ranges.at(-1)];
      if (last && range.start <= last.end) last.end = Math.max(last.end, range.end);
      else ranges.push(range);
    }
    return this.draw(ranges, true);
  }

  draw(ranges, isExcerpt) {
    this.isExcerpt = isExcerpt;
    this.lastPieces = new Map();
    this.page = 1;
    const blocks = ranges.map((range) =>
      within(this.text.blocks, range).map((block) => this.block(block, range)),
    );
    for (const [mark, piece] of this.lastPieces) {
      if (mark.label) piece.after(tag(mark.kind, mark.label));
    }
    const gap = () => make("p.gap", "…");
    const parted = blocks.map((drawn, index) => [index > 0 && gap(), drawn]);
    const element = make("div.text", parted);
    const { start, end } = this.text.whole;
    const hasMore = (range) => /\S/.test(this.text.slice(range));
    element.classList.toggle(
      "cut-before",
      hasMore({ start, end: Math.min(ranges[0].start, CONTEXT_CHARS) }),
    );
    element.classList.toggle(
      "cut-after",
      hasMore({ start: Math.max(ranges.at(-1).end, end - CONTEXT_CHARS), end }),
    );
    return element;
  }

  block(block, range) {
    if (block.kind === "table") return this.table(block, range);
    if (block.kind === "page")
      return this.paged && !this.isExcerpt && make("p.page", `page ${++this.page}`);
    const shown = {
      start: Math.max(block.start, range.start),
      end: Math.min(block.end, range.end),
    };
    const content = this.inline(shown, this.text.stylesOf(block));
    const element = set(make(block.kind === "code" ? "pre" : `p.${block.kind}`), { dir: "auto" });
    if (block.depth) element.dataset.depth = block.depth;
    if (block.kind === "heading" && this.statements.length)
      set(element, { role: "heading", "aria-level": 2 });
    if (block.kind !== "item") return fill(element, content);
    element.style.setProperty("--depth", block.depth);
    return fill(
      element,
      make("span.marker", /\d/.test(block.marker) ? block.marker : "•", " "),
      content,
    );
  }

  // A row is never cut, and never shown without the header.
  table({ rows: [header, ...rows] }, range) {
    const extent = (row) => ({ start: row[0]?.[0], end: row.at(-1)?.[1] });
    const cell = (name, [start, end] = [0, 0]) =>
      make(name, this.inline({ start, end }, this.text.stylesOf({ start, end })));
    const isMarked = (row) => this.marks.some((mark) => overlaps(extent(row), mark));
    let shown = this.isExcerpt ? rows.filter((row) => overlaps(extent(row), range)) : rows;
    if (this.isExcerpt && this.marks.length) {
      if (![header, ...shown].some(isMarked)) return null;
      shown = shown.some(isMarked) ? shown.filter(isMarked) : shown;
    }
    let lines;
    if (this.isExcerpt && header.length > MAX_EXCERPT_COLUMNS && shown.length) {
      const named = (name, value) =>
        make("tr", set(cell("th", name), { scope: "row" }), cell("td", value));
      lines = shown.map((row) =>
        make(
          "tbody",
          row.map((value, column) => named(header[column], value)),
        ),
      );
    } else {
      const line = (name, row) =>
        make(
          "tr",
          row.map((span) => cell(name, span)),
        );
      lines = [
        make("thead", line("th", header)),
        make(
          "tbody",
          shown.map((row) => line("td", row)),
        ),
      ];
    }
    return make("div.table", make("table", lines));
  }

  inline(range, styles) {
    const nodes = [];
    let position = range.start;
    for (const statement of within(this.statements, range)) {
      const [start, end] = [
        Math.max(statement.start, position),
        Math.min(statement.end, range.end),
      ];
      nodes.push(this.pieces({ start: position, end: start }, styles));
      nodes.push(make("span.statement", make("span.words", this.pieces({ start, end }, styles))));
      statement.pieces.push(nodes.at(-1));
      position = end;
    }
    return [nodes, this.pieces({ start: position, end: range.end }, styles)];
  }

  // Marks may overlap: a sentence can support one part of a claim and refute another.
  pieces(range, styles) {
    const marks = this.marks.filter((mark) => overlaps(mark, range));
    styles = styles.filter((style) => overlaps(style, range));
    const edges = [range, ...marks, ...styles].flatMap(({ start, end }) => [start, end]);
    const cuts = [...new Set(edges)]
      .filter((cut) => range.start <= cut && cut <= range.end)
      .sort((a, b) => a - b);
    let [open, nOpened] = [[], 0];
    return cuts.slice(1).map((end, index) => {
      const piece = { start: cuts[index], end };
      while (styles[nOpened]?.start < end) open.push(styles[nOpened++]);
      open = open.filter((style) => overlaps(style, piece));
      const kinds = open.map((style) => style.kind);
      if (kinds.includes("hidden")) return null;
      let node = kinds.includes("wrapped")
        ? " "
        : this.text.slice(piece).replace(/\r\n?|\f/g, "\n");
      for (const kind of kinds.filter((kind) => kind !== "wrapped"))
        node = make(kind === "link" ? "u" : kind, node);
      const covering = marks.filter((mark) => overlaps(mark, piece));
      if (covering.length)
        node = make(["mark", ...covering.map((mark) => mark.kind)].join("."), node);
      for (const mark of covering) this.lastPieces.set(mark, node);
      return node;
    });
  }
}
