// Show why an item has its verdict: its questioned words, its citations and its evidence.

// Articles are numbered from 1 here, as a text's citations number them.
const articleName = (index) => `Article ${index + 1}`;

function caption(claim, index, spans) {
  const { publisher, link, title, file, credibility, unrated } = claim.articles[index];
  const [name, ...others] = new Set([publisher, file].filter(Boolean));
  const publication = link
    ? set(make("a.name", name), {
        href: link,
        title: link,
        target: "_blank",
        rel: "noopener noreferrer",
      })
    : name && make("b.name", name);
  const rating =
    credibility === undefined
      ? unrated && "not rated"
      : `credibility ${Number(credibility.toPrecision(2))}`;
  const places = new Set(spans.map((span) => span.place).filter(Boolean));
  const facts = [...others, ...places, rating]
    .filter(Boolean)
    .map((fact) => make("span.fact", fact));
  const line = [make("span.number", articleName(index)), publication, ...facts].filter(Boolean);
  return make(
    "figcaption",
    line.map((part) => [part, " "]),
    title && set(make("cite", title), { dir: "auto" }),
  );
}

function openArticle(claim, index, marks) {
  const [reader, { text, paged }] = [byId("reader"), claim.articles[index]];
  const head = make(
    "div.head",
    caption(claim, index, []),
    button("button", "Close", () => reader.close()),
  );
  const body = set(make("div.body", new Drawing(text, { marks, paged }).whole()), {
    tabindex: 0,
    autofocus: "",
  });
  fill(reader, head, body).showModal();
  reader.querySelector("mark")?.scrollIntoView({ block: "center" });
}

function quotation(claim, index, marks, remark) {
  const excerpt = new Drawing(claim.articles[index].text, { marks }).excerpt(marks);
  const isCut = excerpt.matches(".cut-before, .cut-after") || excerpt.querySelector(".gap, table");
  return make(
    "figure",
    caption(claim, index, marks),
    remark && make("p.remark", remark),
    make("blockquote", excerpt),
    isCut &&
      button("button.link.whole", "Read the whole article", () => openArticle(claim, index, marks)),
  );
}

// The article with the strongest evidence comes first.
function evidenceQuotations({ claim, evidence }) {
  const byArticle = new Map(evidence.map((hit) => [hit.article, []]));
  for (const { stance = "evidence", ...hit } of evidence) {
    const marks = byArticle.get(hit.article);
    // A question is marked with its answer, which may be evidence too.
    const twin = marks.find((mark) => mark.kind === stance && overlaps(mark, hit));
    if (twin)
      Object.assign(twin, {
        start: Math.min(twin.start, hit.start),
        end: Math.max(twin.end, hit.end),
      });
    else marks.push({ ...hit, kind: stance, label: stance });
  }
  return [...byArticle].map(([index, marks]) => quotation(claim, index, marks));
}

function questionedLines({ claim, questioned }) {
  return [...new Set(questioned.map((span) => span.kind))].map((kind) => {
    const spans = questioned.filter((span) => span.kind === kind);
    const quoted = spans.map((span, index) => [
      index > 0 && ", ",
      "“",
      make("b", claim.text.slice(span).replace(/[*`]/g, "")),
      "”",
    ]);
    return make(
      "p.questioned",
      make("span.kind", `${kind[0].toUpperCase()}${kind.slice(1)}: `),
      quoted,
    );
  });
}

function citationLines(item) {
  return item.badCitations.map((citation) => {
    const { article, stance } = citation;
    const written = make("b", item.claim.text.slice(citation));
    if (article === null)
      return make("p.citation", "Citation ", written, " names an article that was not given.");
    const name = button("button.link", articleName(article).toLowerCase(), () =>
      openArticle(item.claim, article, []),
    );
    const finding = stance ? " refutes this." : " does not support this.";
    return make("p.citation", "Citation ", written, ": ", name, finding);
  });
}

// Give what stands against an item in its own text.
const findings = (item) => [questionedLines(item), citationLines(item)];

// Give what the articles say of an item.
function quotations(item) {
  const { claim, closest, evidence } = item;
  const nearest = closest && [
    make("p.lead", "No article settles this. The closest sentence:"),
    quotation(claim, closest.article, [{ ...closest, kind: "closest", label: "closest" }]),
  ];
  const isSilent = !evidence.length && !closest && !claim.message;
  return [
    evidenceQuotations(item),
    nearest,
    isSilent && make("p.lead", "No sentence of the articles was found to bear on this."),
  ];
}

// List the articles that no item quotes. They are drawn when the list is first opened.
function otherArticles(claim, isOpen) {
  const quoted = new Set(
    claim.items
      .flatMap((item) => [...item.evidence, item.closest])
      .filter(Boolean)
      .map((span) => span.article),
  );
  const others = [...claim.articles.keys()].filter((index) => !quoted.has(index));
  if (!others.length) return null;
  const remarkOn = (index) => {
    const original = [...quoted].find(
      (other) => claim.articles[other].text === claim.articles[index].text,
    );
    if (claim.unread[index]) return `Not read: it is ${claim.unread[index]}.`;
    return original !== undefined && `The same text as ${articleName(original).toLowerCase()}.`;
  };
  const summary = make(
    "summary",
    `${plural(others.length, quoted.size ? "other article" : "article")}, with no evidence`,
  );
  const details = make("details.others", summary);
  const draw = () =>
    details.append(...others.map((index) => quotation(claim, index, [], remarkOn(index))));
  if (isOpen) draw();
  else details.addEventListener("toggle", draw, { once: true });
  return Object.assign(details, { open: isOpen });
}
