// Run the page: show the filtered claims a page at a time, step through them, and print them.

const CLAIMS_PER_PAGE = 50;
const MAX_SPACED_TICKS = 80;

// The entries that pass the filters, in order. A correction leaves this as it is, so that a
// claim never vanishes under its reviewer's hands.
let shown = new Set();
let pageNumber = 1;
let chosen = null;
let cards = new Map();

const entryOf = (item) => (draft ? item : item.claim);
const shownClaims = () => (draft ? [draft] : [...shown]);
const page = { choose, changed, linkTo, isShown: (item) => shown.has(entryOf(item)) };

function linkTo(item, name, { isWhole = false } = {}) {
  const link = set(make("a.id", name), {
    href: `#${new URLSearchParams(itemFields(item, isWhole))}`,
  });
  // In a notebook's frame, following the link would load the notebook itself.
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    choose(isWhole ? (cards.get(item.claim).current ?? item) : item);
  };
  return link;
}

function drawCards() {
  const all = shownClaims();
  const nPages = Math.max(Math.ceil(all.length / CLAIMS_PER_PAGE), 1);
  pageNumber = Math.min(Math.max(pageNumber, 1), nPages);
  const first = (pageNumber - 1) * CLAIMS_PER_PAGE;
  const onPage = all.slice(first, first + CLAIMS_PER_PAGE);
  cards = new Map(onPage.map((claim) => [claim, makeCard(claim, page)]));
  const nothing =
    !all.length &&
    make("p.nothing", claims.length ? "No claim passes these filters." : "There are no claims.");
  fill(
    byId("claims"),
    [...cards.values()].map((card) => card.element),
    nothing,
  );
  if (chosen) cards.get(chosen.claim).show(chosen, true);
  byId("pages").hidden = nPages === 1;
  byId("earlier").disabled = pageNumber === 1;
  byId("later").disabled = pageNumber === nPages;
  fill(
    byId("range"),
    `${(first + 1).toLocaleString("en")} to ${(first + cards.size).toLocaleString("en")} of ${all.length.toLocaleString("en")}`,
  );
}

// Step through what needs attention, or through all that is shown if nothing does.
function stops() {
  const all = draft ? [...shown] : [...shown].flatMap((claim) => claim.items);
  const urgent = all.filter((item) => item.needsAttention);
  return { all, urgent, route: urgent.length ? urgent : all };
}

function step(direction) {
  const { all, route } = stops();
  const order = draft ? draft.items : all;
  const onRoute = new Set(route);
  const firstOnPage = order.indexOf([...cards.keys()][0]?.items[0]);
  const from = chosen ? order.indexOf(chosen) : direction > 0 ? firstOnPage - 1 : firstOnPage;
  const target =
    direction > 0
      ? (order.find((item, index) => index > from && onRoute.has(item)) ?? route[0])
      : (order.findLast((item, index) => index < from && onRoute.has(item)) ?? route.at(-1));
  if (target) choose(target, { moveFocus: true });
}

// Choose an item, or with null let go of the chosen one.
function choose(item, { moveFocus = false } = {}) {
  if (item === chosen && !moveFocus) return;
  const previous = chosen;
  chosen = item;
  if (item && !cards.has(item.claim)) {
    pageNumber = Math.floor(shownClaims().indexOf(item.claim) / CLAIMS_PER_PAGE) + 1;
    drawCards();
  }
  if (previous) cards.get(previous.claim)?.show(previous, false);
  if (item) cards.get(item.claim).show(item, true);
  if (moveFocus) cards.get((item ?? previous)?.claim)?.focus(item ?? previous);
  drawStatus();
  writeAddress(chosen, pageNumber);
}

function changed(item) {
  cards.get(item.claim).refresh(item);
  drawLabels();
  drawStatus();
}

function drawLabels() {
  const counts = countByLabel(entries);
  const absent = [...hiddenLabels].filter(
    (label) => !counts.some(([counted]) => counted === label),
  );
  const boxes = [...counts, ...absent.map((label) => [label, 0])].map(([label, n]) => {
    const box = Object.assign(make("input"), {
      type: "checkbox",
      value: label,
      checked: !hiddenLabels.has(label),
    });
    box.onchange = () => hiddenLabels[box.checked ? "delete" : "add"](label) && applyFilters();
    return make("label", box, verdict(label), " ", make("b", n.toLocaleString("en")));
  });
  fill(byId("labels"), boxes);
}

function drawStatus() {
  const total = plural(entries.length, entryNoun);
  byId("count").value =
    shown.size < entries.length ? `${shown.size.toLocaleString("en")} of ${total}` : total;
  const { urgent, route } = stops();
  const position = urgent.indexOf(chosen) + 1;
  const noun = !draft && urgent.some((item) => item.claim.isDocument) ? "statement" : entryNoun;
  const needs = urgent.length === 1 ? "needs" : "need";
  const count = urgent.length.toLocaleString("en");
  const waiting = urgent.length
    ? `${plural(urgent.length, noun)} ${needs} attention`
    : "Nothing needs attention";
  byId("position").value = position
    ? `${position.toLocaleString("en")} of ${count} that ${needs} attention`
    : waiting;
  byId("next").disabled = byId("previous").disabled = !route.length;
  const nReviewed = items.filter((item) => item.isReviewed).length;
  const what = make("span.wide", nReviewed === 1 ? " correction" : " corrections");
  fill(
    byId("download"),
    "Download",
    nReviewed > 0 && ` ${nReviewed.toLocaleString("en")}`,
    what,
  ).disabled = !nReviewed;
  if (draft) drawOverview();
}

// A tick for each statement of a draft. Those that need attention stand taller.
function drawOverview() {
  const overview = byId("overview");
  if (!overview.firstChild) {
    overview.classList.toggle("dense", draft.items.length > MAX_SPACED_TICKS);
    fill(
      overview,
      draft.items.map((item) =>
        Object.assign(make("span"), { onclick: () => choose(item, { moveFocus: true }) }),
      ),
    );
  }
  [...overview.children].forEach((tick, index) => {
    const item = draft.items[index];
    const isMiscited = kindOf(item.label) === "supported" && item.needsAttention;
    const states = [
      isMiscited ? "citation" : kindOf(item.label),
      item.needsAttention && "urgent",
      !shown.has(item) && "dimmed",
      item === chosen && "current",
    ];
    tick.className = states.filter(Boolean).join(" ");
  });
}

function applyFilters({ item = null, pageNumber: number = 1 } = {}) {
  const passing = filterEntries();
  // A claim that an address names is shown even if the filters would hide it.
  if (item && !draft && !passing.includes(item.claim)) passing.unshift(item.claim);
  shown = new Set(passing);
  chosen = null;
  pageNumber =
    item && !draft ? Math.floor(passing.indexOf(item.claim) / CLAIMS_PER_PAGE) + 1 : number;
  if (draft && cards.size) cards.get(draft).filter();
  else drawCards();
  drawStatus();
  writeAddress(chosen, pageNumber);
  if (item) choose(item, { moveFocus: true });
}

function openAddress() {
  const named = readAddress(location.hash);
  drawLabels();
  applyFilters(named);
}

function turnPage(offset) {
  chosen = null;
  pageNumber += offset;
  drawCards();
  drawStatus();
  writeAddress(chosen, pageNumber);
  set(byId("claims"), { tabindex: -1 }).focus({ preventScroll: true });
  scrollTo(0, 0);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("reader").open) return;
  const card = chosen && cards.get(chosen.claim);
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (event.key === "Escape" && card) {
    const isOnItem = event.target.matches(".statement");
    return isOnItem ? choose(null) : card.focus(chosen);
  }
  const control = (selector) => card?.element.querySelector(selector);
  const action =
    !isTyping &&
    {
      j: () => step(1),
      k: () => step(-1),
      c: () => control(".confirm")?.click(),
      v: () => control(".change")?.focus(),
      n: () => control(".note")?.focus(),
      "/": () => byId("find").focus(),
    }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

// Paper gets every claim that passes the filters, with all of its evidence.
function beforePrint() {
  byId("printed")?.remove();
  const printed = shownClaims().map((claim) => makeCard(claim, page, true).element);
  byId("claims").after(set(make("div", printed), { id: "printed" }));
  fill(byId("filtered"), describeFilters());
  byId("legend").dataset.wasOpen ??= byId("legend").open;
  byId("legend").open = true;
}

function afterPrint() {
  byId("printed")?.remove();
  byId("legend").open = byId("legend").dataset.wasOpen === "true";
  delete byId("legend").dataset.wasOpen;
}

function drawHeader() {
  const nArticles = new Set(articles.map((article) => article.text)).size;
  const passedOver =
    draft?.nPassedOver > 0 && `${plural(draft.nPassedOver, "sentence")} passed over`;
  fill(
    byId("scope"),
    [passedOver, plural(draft?.articles.length ?? nArticles, "article")]
      .filter(Boolean)
      .map((fact) => [" ", make("span.fact", fact)]),
    " ",
  );
  const explained = modelLabels.filter((label) => kindOf(label) !== "other");
  fill(
    byId("meanings"),
    explained.map((label) => [
      make("dt", verdict(label)),
      make("dd", KINDS[kindOf(label)].meaning),
    ]),
  );
  byId("find").placeholder =
    draft || !claims.some((claim) => claim.id) ? "words" : "words or an id";
  byId("order").parentElement.hidden = Boolean(draft);
  byId("filters").hidden = entries.length < 2;
  byId("bar").hidden = false;
}

for (const field of FIELDS) byId(field).oninput = () => applyFilters();
byId("find").addEventListener("keydown", ({ key }) => key === "Enter" && step(1));
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("earlier").onclick = () => turnPage(-1);
byId("later").onclick = () => turnPage(1);
byId("download").onclick = downloadCorrections;
// Only the backdrop is clicked as the dialog itself.
byId("reader").addEventListener(
  "click",
  ({ target }) => target === byId("reader") && target.close(),
);
addEventListener("keydown", onKey);
addEventListener("hashchange", openAddress);
addEventListener("beforeprint", beforePrint);
addEventListener("afterprint", afterPrint);
addEventListener("beforeunload", (event) => hasUnsaved && event.preventDefault());
// Another tab has changed a correction.
addEventListener("storage", ({ key }) => {
  if (!key?.startsWith(STORAGE_PREFIX)) return;
  loadReviews();
  drawCards();
  drawLabels();
  drawStatus();
});

loadReviews();
drawHeader();
openAddress();
