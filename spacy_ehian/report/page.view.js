// The filters, and the address that holds them together with the chosen claim or statement.

const FIELDS = ["find", "show", "order", "score"];
const SHOWN = {
  "": () => true,
  attention: (entry) => entry.needsAttention,
  unreviewed: (entry) => !entry.isReviewed,
  reviewed: (entry) => entry.isReviewed,
};
// A claim with no verdict has no score, and comes last either way.
const surestFirst = (a, b) => (b.score ?? -1) - (a.score ?? -1);
const ORDERS = {
  "": () => 0,
  verdict: (a, b) => rankOf(a.label) - rankOf(b.label) || surestFirst(a, b),
  surest: surestFirst,
  least: (a, b) => (a.score ?? 2) - (b.score ?? 2),
};
const hiddenLabels = new Set();
const valueOf = (field) => byId(field).value.trim();

function filterEntries() {
  const query = fold(valueOf("find"));
  const named = query && entries.filter((entry) => entry.id && fold(entry.id) === query);
  if (named.length) return named;
  const [words, isShown, least] = [
    query.split(/\s+/),
    SHOWN[valueOf("show")],
    Number(valueOf("score")),
  ];
  const passes = (entry) =>
    !hiddenLabels.has(entry.label) &&
    isShown(entry) &&
    // The score as it is printed, so that 0.90 passes a limit of 0.9.
    Number((entry.score ?? 0).toFixed(2)) >= least &&
    (!query || words.every((word) => entry.words.includes(word)));
  return entries.filter(passes).sort(ORDERS[draft ? "" : valueOf("order")]);
}

// Say what was filtered, for a page on paper, which has no controls.
function describeFilters() {
  const said = [
    hiddenLabels.size && `not ${[...hiddenLabels].map(nameOf).join(" or ")}`,
    valueOf("show") && byId("show").selectedOptions[0].text,
    valueOf("find") && `matching “${valueOf("find")}”`,
    Number(valueOf("score")) && `with a score from ${valueOf("score")}`,
  ].filter(Boolean);
  return said.length ? `Only ${entryNoun}s: ${said.join("; ")}.` : "";
}

function itemFields(item, isWhole) {
  const statement = !isWhole && item.number ? [["statement", item.number]] : [];
  return [...(draft ? [] : [["claim", addressOf(item.claim)]]), ...statement];
}

function writeAddress(chosen, pageNumber) {
  const fields = [
    ...FIELDS.map((field) => [field, valueOf(field)]).filter(([, value]) => value),
    ...[...hiddenLabels].map((label) => ["hide", label]),
    ...(chosen ? itemFields(chosen) : pageNumber > 1 ? [["page", pageNumber]] : []),
  ];
  const address = Object.assign(new URL(location.href), { hash: new URLSearchParams(fields) });
  try {
    history.replaceState(null, "", address);
  } catch {
    // A frame in a notebook has no address to change.
  }
}

// Set the filters from an address, and give the item and the page that it names.
function readAddress(hash) {
  const fields = new URLSearchParams(hash.slice(1));
  for (const field of FIELDS) {
    const control = Object.assign(byId(field), { value: fields.get(field) ?? "" });
    if (control.selectedIndex < 0) control.value = "";
  }
  hiddenLabels.clear();
  for (const label of fields.getAll("hide")) hiddenLabels.add(label);
  const claim = draft ?? claims.find((each) => addressOf(each) === fields.get("claim"));
  const named = claim?.items[fields.get("statement") - 1];
  const first =
    !draft && claim && (claim.items.find((item) => item.needsAttention) ?? claim.items[0]);
  return { item: named || first || null, pageNumber: parseInt(fields.get("page")) || 1 };
}
