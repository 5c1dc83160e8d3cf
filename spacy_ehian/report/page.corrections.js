// Keep a reviewer's corrections in the browser, and write them as a claim file for `train`.

// Each correction has its own entry, so that two tabs never overwrite each other's.
const STORAGE_PREFIX = `spacy-ehian:${data.key}:`;
const N_CONTEXT_SENTENCES = 2;
// Whether some correction is neither stored nor downloaded.
let hasUnsaved = false;

function loadReviews() {
  try {
    const stored = new Map(Object.entries(localStorage));
    for (const item of items)
      item.review = JSON.parse(stored.get(STORAGE_PREFIX + item.key) ?? "{}");
  } catch {
    // A sandboxed frame has no storage. The reviewer is told at the first correction.
  }
}

function saveReview(item, changes) {
  item.review = { ...item.review, ...changes };
  try {
    if (item.isReviewed)
      localStorage.setItem(STORAGE_PREFIX + item.key, JSON.stringify(item.review));
    else localStorage.removeItem(STORAGE_PREFIX + item.key);
  } catch {
    hasUnsaved = true;
    byId("unsaved").hidden = false;
  }
}

// "no_statement" is no label of a claim: such a claim is unverified.
const claimLabel = (label) => (label === "no_statement" ? unverifiedLabel : label);

function claimLine({ claim, review }) {
  const isStatement = review.label === "no_statement" ? false : undefined;
  return { claim: claim.text.string, question: claim.question, gold_is_statement: isStatement };
}

// The statement comes after its lead-in and the sentences before it, which are not trained on.
function statementLine(item) {
  const { claim, review } = item;
  const wordingOf = (sentence) => sentence.wording ?? claim.text.slice(sentence);
  const position = firstIndex(claim.sentences, (sentence) => sentence.end > item.start);
  const found = claim.sentences[position];
  const sentence = found?.start === item.start && found.end === item.end ? found : item;
  const before = claim.sentences.slice(Math.max(position - N_CONTEXT_SENTENCES, 0), position);
  let context = [(before[0] ?? found)?.lead, ...before.map(wordingOf)].filter(Boolean);
  let question = claim.question;
  // The line's label is that of its whole claim. So context with a worse verdict than the
  // statement's goes into the question, which is read and not judged.
  const neighbours = before.flatMap((each) => within(claim.items, each));
  if (neighbours.some((neighbour) => rankOf(neighbour.label) < rankOf(item.label))) {
    [question, context] = [[question, ...context].filter(Boolean).join(" "), []];
  }
  const text = [...context, wordingOf(sentence)].join("\n\n");
  const end = [...text].length;
  const part = { start: end - [...wordingOf(sentence)].length, end, label: review.label };
  return { claim: text, question, gold_parts: review.label && [part], statement: item.number };
}

function articlesJson(claim) {
  const read = claim.articles.filter((_, index) => !claim.unread[index]);
  const plain = ({ text, title, source, credibility }) => ({
    text: text.string,
    title,
    source,
    credibility,
  });
  return JSON.stringify(read.map(plain));
}

function correctionsFile() {
  const chunks = [];
  for (const claim of claims.filter((claim) => claim.isReviewed)) {
    // A blob is shared by the lines that hold it, so large articles are in memory only once.
    const shared = new Blob([articlesJson(claim)]);
    for (const item of claim.items.filter((item) => item.isReviewed)) {
      const line = {
        id: claim.id,
        ...(claim.isDocument ? statementLine(item) : claimLine(item)),
        speaker: claim.speaker,
        url: claim.url,
        label: claimLabel(item.review.label) ?? null,
        note: item.review.note ?? "",
        model_label: item.modelLabel,
      };
      chunks.push(`${JSON.stringify(line).slice(0, -1)},"articles":`, shared, "}\n");
    }
  }
  return new Blob(chunks, { type: "application/jsonl" });
}

function downloadCorrections() {
  const name = `${document.title.replace(/\.\w+$/, "")}-corrections.jsonl`;
  set(make("a"), { href: URL.createObjectURL(correctionsFile()), download: name }).click();
  hasUnsaved = false;
}
