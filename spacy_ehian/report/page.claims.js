// The report's claims and statements, and their verdicts as a reviewer has left them.

const data = JSON.parse(byId("data").textContent);
const texts = data.texts.map((text) => new LaidOutText(text));
const articles = data.articles.map((article) => ({ ...article, text: texts[article.text] }));

// Worst first, since a text has the verdict of its worst statement.
const KINDS = {
  error: { sign: "!", meaning: "The row could not be checked." },
  refuted: { sign: "✗", meaning: "The articles contradict it." },
  mixed: { sign: "±", meaning: "Articles of similar credibility disagree." },
  unverified: { sign: "?", meaning: "The articles do not settle it." },
  other: { sign: "•" },
  supported: { sign: "✓", meaning: "The articles say so." },
  no_statement: { sign: "–", meaning: "It states nothing to check." },
};
const meanings = new Map([...data.labels, ["error", "error"], ["no_statement", "no_statement"]]);
const kindOf = (label) =>
  Object.hasOwn(KINDS, meanings.get(label)) ? meanings.get(label) : "other";
const rankOf = (label) => Object.keys(KINDS).indexOf(kindOf(label));
const nameOf = (label) => (label === "no_statement" ? "no statement" : label);
const worstOf = (labels) => labels.reduce((a, b) => (rankOf(b) < rankOf(a) ? b : a));

// A model may have labels of its own, and only the usual ones can be given to a part of a text.
const modelLabels = data.labels.map(([label]) => label);
const unverifiedLabel = modelLabels.find((label) => kindOf(label) === "unverified");
const hasUsualLabels = modelLabels.every((label) => kindOf(label) !== "other");
const choices = hasUsualLabels && unverifiedLabel ? [...modelLabels, "no_statement"] : modelLabels;

// Quotes, accents and case do not matter to a search.
const fold = (string) =>
  string
    .replace(/['"`´ʼ‘-‟′″«»‹›]/g, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toUpperCase();

// What a reviewer judges: a statement of a document, or the whole of a short claim.
class Item {
  // The reviewer's `label` and `note`, either of which may be missing.
  review = {};

  constructor(claim, { start, end, label, score, closest, citations = [] }, evidence, number) {
    Object.assign(this, {
      claim,
      start,
      end,
      modelLabel: label,
      score,
      closest,
      citations,
      evidence,
      number,
    });
    this.key = `${claim.index}:${start}-${end}`;
  }

  get label() {
    return this.review.label ?? this.modelLabel;
  }

  get isReviewed() {
    return Boolean(this.review.label || this.review.note);
  }

  get questioned() {
    return this.claim.questioned
      .filter((span) => overlaps(span, this))
      .sort((a, b) => a.start - b.start);
  }

  // A model that only ranks evidence gives no stance, and then nothing is known against a citation.
  get badCitations() {
    const gaveEvidence = ({ article }) => this.evidence.some((hit) => hit.article === article);
    return this.citations.filter(
      (each) => each.stance !== "supports" && (each.stance || !gaveEvidence(each)),
    );
  }

  get needsAttention() {
    const kind = kindOf(this.label);
    if (kind !== "supported") return kind !== "no_statement";
    return this.label === this.modelLabel && this.badCitations.length > 0;
  }

  get words() {
    return (this.folded ??= fold(this.claim.text.slice(this)));
  }
}

class Claim {
  constructor(given, index) {
    const { parts = [], evidence = [], questioned = [], unread = {}, label, score } = given;
    const { id, question, speaker, url, message, sentences } = given;
    Object.assign(this, {
      index,
      id,
      question,
      speaker,
      url,
      message,
      sentences,
      questioned,
      unread,
      score,
    });
    this.text = texts[given.text];
    this.articles = given.articles.map((number) => articles[number]);
    this.modelLabel = label;
    this.isDocument = Boolean(sentences) && hasUsualLabels;
    if (this.isDocument) {
      const byPart = parts.map(() => []);
      for (const hit of evidence) byPart[hit.part].push(hit);
      this.items = parts.map((part, index) => new Item(this, part, byPart[index], index + 1));
    } else {
      const whole = { ...parts[0], start: 0, end: this.text.whole.end, label, score };
      this.items = [new Item(this, whole, evidence)];
    }
  }

  get label() {
    const isChanged = this.items.some((item) => item.label !== item.modelLabel);
    return isChanged ? worstOf(this.items.map((item) => item.label)) : this.modelLabel;
  }

  get isReviewed() {
    return this.items.some((item) => item.isReviewed);
  }

  get needsAttention() {
    return this.items.some((item) => item.needsAttention);
  }

  get words() {
    return (this.folded ??= fold(
      [this.id, this.question, this.speaker, this.text.string].join(" "),
    ));
  }

  get nPassedOver() {
    return this.sentences.filter((sentence) => !within(this.items, sentence).length).length;
  }
}

const claims = data.claims.map((given, index) => new Claim(given, index));
const items = claims.flatMap((claim) => claim.items);
// A report of one document filters and counts its statements; any other report, its claims.
const draft = claims.length === 1 && claims[0].isDocument ? claims[0] : null;
const entries = draft?.items ?? claims;
const entryNoun = draft ? "statement" : "claim";

// An address names a claim by its id if each claim has its own, and otherwise by its number.
const haveIds = new Set(claims.map((claim) => claim.id).filter(Boolean)).size === claims.length;
const addressOf = (claim) => (haveIds ? claim.id : String(claim.index + 1));
