const form = document.getElementById("controls");
const list = document.getElementById("claims");
const boxes = [...form.querySelectorAll("[name=label]")];
const labels = boxes.map((box) => box.value);
const claims = [...list.children].map((element) => ({
  element,
  label: labels.indexOf(element.dataset.label),
  score: element.dataset.score === "" ? null : Number(element.dataset.score),
  words: [...element.querySelectorAll("h2, .id, .question")]
    .map((part) => part.textContent.toLowerCase())
    .join(" "),
}));
// A claim with no verdict has no score, and comes last either way.
const surest = (a, b) => (b.score ?? -1) - (a.score ?? -1);
const orders = {
  given: () => 0,
  verdict: (a, b) => a.label - b.label || surest(a, b),
  surest,
  least: (a, b) => (a.score ?? 2) - (b.score ?? 2),
};

function filter() {
  const words = form.words.value.toLowerCase().split(/\s+/);
  const least = Number(form.score.value);
  let shown = 0;
  for (const claim of claims) {
    // The score as it is printed, so that 0.90 passes a limit of 0.9.
    claim.element.hidden = !(
      boxes[claim.label].checked &&
      Number((claim.score ?? 0).toFixed(2)) >= least &&
      words.every((word) => claim.words.includes(word))
    );
    shown += !claim.element.hidden;
  }
  form.shown.value = shown < claims.length ? `${shown.toLocaleString("en")} shown` : "";
}

function sort() {
  const sorted = document.createDocumentFragment();
  list.replaceChildren();
  for (const claim of [...claims].sort(orders[form.order.value])) sorted.append(claim.element);
  list.append(sorted);
}

form.addEventListener("input", filter);
form.addEventListener("change", filter);
form.order.addEventListener("change", sort);
form.addEventListener("submit", (event) => event.preventDefault());
