// Draw each claim: a short one beside its evidence, and a document beside a panel.

function verdict(label) {
  const sign = set(make("span", KINDS[kindOf(label)].sign), { "aria-hidden": true });
  return make(`span.verdict.${kindOf(label)}`, sign, " ", nameOf(label));
}

const citationTag = () => tag("citation", "! citation");

// Give the verdict of an item or of a whole claim, and say whose it is.
function verdictLine({ label, modelLabel, score, review, needsAttention }) {
  const shownScore = score !== undefined && `score ${score.toFixed(2)}`;
  const was = [nameOf(modelLabel), shownScore].filter(Boolean).join(", ");
  const status =
    label === modelLabel ? [shownScore, review?.label && "confirmed"] : [`changed from ${was}`];
  const warning = kindOf(label) === "supported" && needsAttention && citationTag();
  return [verdict(label), warning, " ", make("span.score", status.filter(Boolean).join(", "))];
}

function countByLabel(judged) {
  const counts = new Map();
  for (const { label } of judged) counts.set(label, (counts.get(label) ?? 0) + 1);
  return [...counts].sort(([a], [b]) => rankOf(a) - rankOf(b));
}

function marksOf(item) {
  const citations = new Map(
    item.badCitations.map((each) => [each.start, { ...each, kind: "citation" }]),
  );
  return [...item.questioned, ...citations.values()];
}

function reviewControls(item, onChange) {
  const options = choices
    .filter((label) => label !== item.modelLabel)
    .map((label) => new Option(nameOf(label), label));
  const select = set(make("select.change", new Option("Change to…", ""), options), {
    "aria-label": "Change the verdict",
  });
  const note = set(make("textarea.note"), {
    rows: 1,
    placeholder: "Add a note",
    "aria-label": "Note",
    dir: "auto",
  });
  const confirm = button("button.confirm", "", () =>
    change({ label: isConfirmed() ? undefined : item.modelLabel }),
  );
  const isConfirmed = () => item.review.label === item.modelLabel;
  const show = () => {
    fill(
      set(confirm, { "aria-pressed": isConfirmed() }),
      isConfirmed() ? "✓ Confirmed" : "Confirm",
    );
    select.value = item.label === item.modelLabel ? "" : item.label;
    select.options[0].text = select.value ? "Undo the change" : "Change to…";
    select.classList.toggle("changed", select.value !== "");
  };
  const change = (changes) => {
    saveReview(item, changes);
    show();
    onChange(item);
  };
  select.onchange = () => change({ label: select.value || undefined });
  note.oninput = () => change({ note: note.value.trim() });
  note.value = item.review.note ?? "";
  show();
  return make("div.review", confirm, select, note);
}

// page: What a card may ask of the page: `choose`, `changed`, `isShown` and `linkTo`.
// On paper a card has no controls, and shows everything at once.
class Card {
  constructor(claim, page, isPrinted) {
    Object.assign(this, { claim, page, isPrinted });
    this.verdict = make("span");
    const id = page.linkTo(claim.items[0], claim.id ?? `no. ${claim.index + 1}`, { isWhole: true });
    this.head = !draft && make("p.head", this.verdict, " ", id);
    const asked =
      claim.question && make("p.question", make("span.kind", "Question: "), claim.question);
    this.intro = [
      this.head,
      asked,
      claim.speaker && make("p.question", make("span.kind", "Speaker: "), claim.speaker),
    ];
    this.element = set(make("article"), { tabindex: -1 });
  }

  review(item) {
    if (item.modelLabel === "error") return null;
    if (this.isPrinted)
      return item.review.note && make("p.noted", make("span.kind", "Note: "), item.review.note);
    return reviewControls(item, this.page.changed);
  }

  refresh() {
    fill(this.verdict, verdictLine(this.claim.isDocument ? this.claim : this.claim.items[0]));
    this.element.dataset.label = this.claim.label;
  }
}

class ShortCard extends Card {
  constructor(claim, page, isPrinted) {
    super(claim, page, isPrinted);
    const [item] = claim.items;
    const text = set(make("div.claim", new Drawing(claim.text, { marks: marksOf(item) }).whole()), {
      role: "heading",
      "aria-level": 2,
    });
    const message = claim.message && make("p.lead", claim.message);
    const left = make(
      "div.subject",
      this.intro,
      claim.text.blocks.length > 0 && text,
      findings(item),
    );
    const right = make("div.grounds", message, quotations(item), otherArticles(claim, isPrinted));
    fill(this.element, left, right, this.review(item)).classList.add("short");
    this.element.addEventListener("focusin", () => page.choose(item));
    this.refresh();
  }

  show(item, isChosen) {
    this.element.classList.toggle("chosen", isChosen);
  }

  focus(item) {
    this.element.focus({ preventScroll: true });
    this.element.scrollIntoView({ block: "start" });
  }
}

class DocumentCard extends Card {
  constructor(claim, page, isPrinted) {
    super(claim, page, isPrinted);
    const text = new Drawing(claim.text, {
      marks: claim.items.flatMap(marksOf),
      statements: claim.items,
    }).whole();
    this.pieces = new Map(claim.items.map((item) => [item, item.pieces]));
    this.tags = new Map(claim.items.map((item) => [item, make("span")]));
    claim.items.forEach((item) => this.prepare(item));
    this.tally = !draft && make("p.tally");
    this.panel = set(make("section.panel"), {
      tabindex: -1,
      "aria-label": `Evidence for ${draft ? "the draft" : `claim ${claim.index + 1}`}`,
    });
    this.panel.addEventListener("focusin", () => page.choose(this.current));
    const left = make("div.subject", this.intro, this.tally, make("div.document", text));
    const listed =
      isPrinted &&
      claim.items.filter(page.isShown).map((item) => make("section.listed", this.details(item)));
    fill(this.element, left, listed || this.panel, otherArticles(claim, isPrinted)).classList.add(
      "long",
    );
    this.filter();
  }

  // Dim the statements that the filters leave out, and open the first that needs attention.
  filter() {
    const shown = this.claim.items.filter(this.page.isShown);
    this.refresh();
    this.show(shown.find((item) => item.needsAttention) ?? shown[0] ?? this.claim.items[0], false);
  }

  // A statement in a table has a piece in each cell. The first one stands for them all.
  prepare(item) {
    const pieces = this.pieces.get(item);
    if (!pieces.length) return;
    pieces.at(-1).append(this.tags.get(item));
    set(pieces[0], { role: "button", tabindex: -1 });
    for (const piece of pieces)
      piece.onclick = () =>
        getSelection().isCollapsed && this.page.choose(item, { moveFocus: true });
    pieces[0].onkeydown = (event) => {
      const offset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (event.altKey || event.metaKey || !(offset || event.key === "Enter" || event.key === " "))
        return;
      event.preventDefault();
      this.page.choose(this.claim.items[item.number - 1 + (offset ?? 0)] ?? item, {
        moveFocus: true,
      });
      // This part of the panel scrolls, so the arrow keys then move through long evidence.
      if (!offset) set(this.panel.querySelector(".grounds"), { tabindex: -1 }).focus();
    };
  }

  details(item) {
    this.panelVerdict = make("span", verdictLine(item));
    const name = `Statement ${item.number} of ${this.claim.items.length.toLocaleString("en")}`;
    const close = button("button.close", "Close", () =>
      this.page.choose(null, { moveFocus: true }),
    );
    const sentence = within(this.claim.sentences, item).find(
      (each) => each.start === item.start && each.end === item.end,
    );
    const wording = sentence?.wording
      ? make("p", sentence.wording)
      : new Drawing(this.claim.text, { marks: marksOf(item) }).draw([item], true);
    return [
      make("p.head", this.panelVerdict, " ", this.page.linkTo(item, name), close),
      make("div.grounds", make("div.claim", wording), findings(item), quotations(item)),
      this.review(item),
    ];
  }

  // Without an item, bring every statement up to date.
  refresh(changed) {
    super.refresh();
    for (const item of changed ? [changed] : this.claim.items) this.mark(item);
    if (this.current) fill(this.panelVerdict, verdictLine(this.current));
    const counts = countByLabel(this.claim.items).map(([label, n]) => `${n} ${nameOf(label)}`);
    if (!this.tally) return;
    const nOpen = this.claim.items.filter((item) => !item.review.label).length;
    const offer = nOpen < this.claim.items.length ? "Confirm the rest" : "Confirm all";
    const confirm =
      nOpen > 0 &&
      !this.isPrinted &&
      button("button.link.rest", offer, () => this.confirmTheRest());
    fill(
      this.tally,
      `${plural(this.claim.items.length, "statement")}: ${counts.join(", ")}. `,
      confirm,
    );
  }

  confirmTheRest() {
    for (const item of this.claim.items) saveReview(item, { label: item.label });
    fill(this.panel, this.details(this.current));
    this.refresh();
    this.page.changed(this.current);
    this.focus(this.current);
  }

  mark(item) {
    const [kind, isShown] = [kindOf(item.label), this.page.isShown(item)];
    for (const piece of this.pieces.get(item)) {
      piece.dataset.kind = kind;
      piece.classList.toggle("dimmed", !isShown);
      piece.classList.toggle("overruled", item.label !== item.modelLabel);
    }
    // Supported statements are the many, so their sign stands alone and the text stays readable.
    const name = make(kind === "supported" ? "span.unseen" : "span", ` ${nameOf(item.label)}`);
    const status = item.review.label
      ? item.label === item.modelLabel
        ? "confirmed"
        : "changed"
      : item.review.note && "note";
    fill(
      this.tags.get(item),
      tag(kind, this.isPrinted && `no. ${item.number} `, KINDS[kind].sign, name),
      kind === "supported" && item.needsAttention && citationTag(),
      status && tag("reviewed", status),
    );
  }

  // The panel always shows some statement. On a phone it is seen only while one is chosen.
  show(item, isChosen) {
    if (this.isPrinted) return;
    this.element.classList.toggle("chosen", isChosen);
    if (item === this.current) return;
    for (const [each, isCurrent] of [
      [this.current, false],
      [item, true],
    ]) {
      const pieces = this.pieces.get(each) ?? [];
      for (const piece of pieces) piece.classList.toggle("current", isCurrent);
      // Only one statement is a tab stop, so that Tab never has to cross hundreds of them.
      if (pieces.length)
        set(pieces[0], { tabindex: isCurrent ? 0 : -1, "aria-current": isCurrent });
    }
    this.current = item;
    fill(this.panel, this.details(item));
  }

  focus(item) {
    const [piece = this.element] = this.pieces.get(item);
    piece.focus({ preventScroll: true });
    piece.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

const makeCard = (claim, page, isPrinted = false) =>
  new (claim.isDocument ? DocumentCard : ShortCard)(claim, page, isPrinted);
