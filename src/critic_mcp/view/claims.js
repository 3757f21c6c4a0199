// A card for each claim, and choosing one. A problem's card is always open, so that reading, copying and printing miss none.

let marksByClaim = new Map();

const problemsFirst = (claims) => claims.toSorted((a, b) => PROBLEMS_FIRST.indexOf(a.verdict) - PROBLEMS_FIRST.indexOf(b.verdict));
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

// A correction may end by repeating the quote, which the card shows anyway.
function correctionOf(claim) {
  const opening = wording().phrases.source_says.split("{")[0];
  return (claim.correction ?? "").split(opening)[0].trim();
}

// What a card needs beyond the claim: its author's words with the disputed spans in them, and its edits as words.
function detailed(claims, edits, text) {
  const units = spanConverter(text ?? "");
  const editsOf = Map.groupBy(edits ?? [], (edit) => edit.claim);
  return problemsFirst(claims).map((claim) => {
    const [whole, inUnits] = claim.span ? [text ?? "", units] : [claim.text, spanConverter(claim.text)];
    const [start, end] = claim.span ? units(claim.span) : [0, whole.length];
    return {
      ...claim,
      written: whole.slice(start, end),
      doubted: claim.disputed.map((span) => inUnits(span).map((place) => place - start)),
      edits: (editsOf.get(claim.id) ?? []).map((edit) => [whole.slice(...inUnits(edit.span)), edit.replacement]),
    };
  });
}

const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}])+|[^\s*_`>]/gu;

// A claim's text may lack the markup or the opening words of its span, so the two are aligned word by word, from the end.
function withDoubts({ text, written, doubted }) {
  const wrong = new Array(text.length).fill(false);
  const [there, here] = [written, text].map((words) => (doubted.length ? [...words.matchAll(WORD)].reverse() : []));
  const pairs = [];
  let [i, j] = [0, 0];
  for (const [tag] of wordChanges(there.map(String), here.map(String))) {
    if (!tag) pairs.push([there[i], here[j]]);
    [i, j] = [i + (tag !== "ins"), j + (tag !== "del")];
  }
  for (const [start, end] of doubted) {
    const words = pairs.filter(([word]) => word.index < end && start < word.index + word[0].length).map(([, word]) => word);
    if (words.length) wrong.fill(true, words.at(-1).index, words[0].index + words[0][0].length);
  }
  return runs([...wrong.keys()], (at) => wrong[at], (marked, run) => {
    const words = text.slice(run[0], run.at(-1) + 1);
    return marked ? el("mark", {}, words) : words;
  });
}

// A list's lead-in reads on into the claim, and needs no label.
const subjectOf = ({ subject }) => (subject.endsWith(":") ? subject : labelled(label("subject"), subject));

const STANCES = { backs: "supports", contradicts: "refutes" };
const citedAs = ({ status }) => label("citation", { status: STANCES[status] ? labelOf("stance", STANCES[status]) : labelOf("link", status) });
const nameOf = (claim) => [label("claim", { id: claim.id }), ...placesOf(claim, ["page", "slide", "line"])].join(" · ");

function verdictOf(claim) {
  const reason = claim.verdict === "unverifiable" && claim.reason;
  return reason ? labelled(label(claim.verdict), labelOf("reason", reason)) : label(claim.verdict);
}

function card(claim, host) {
  const line = (name, ...content) => el("p", {}, el("strong", {}, labelled(label(name))), content);
  const onclick = (event) => {
    const chosen = event.currentTarget.parentNode.matches(".open");
    select(chosen ? null : claim.id, host.embedded ? null : "beside");
  };
  const stock = claim.explanation === wording().phrases[claim.verdict];
  return el("li", { class: `claim ${claim.verdict}`, "data-claim": claim.id },
    el("button", { onclick, "aria-expanded": claim.verdict === "verified" ? false : undefined },
      el("span", { class: "top" }, signed(claim.verdict, capitalised(verdictOf(claim))), " ", el("span", { class: "quiet" }, nameOf(claim))),
      claim.subject && el("span", { class: "quiet subject" }, subjectOf(claim)),
      el("span", { dir: "auto" }, withDoubts(claim))),
    el("div", { class: "detail" },
      !stock && el("p", {}, claim.explanation),
      claim.overruled && line("overruled", claim.overruled),
      claim.edits.map(([was, now]) => line("correction", el("del", {}, was), " → ", el("ins", {}, now))),
      !claim.edits.length && correctionOf(claim) && line("correction", correctionOf(claim)),
      claim.citations.map((cited) => el("p", { class: "quiet" },
        labelled(citedAs(cited)), link(cited.url, cited.text || cited.url, host))),
      evidenceList(claim.evidence, host),
      el("p", { class: "quiet foot" },
        marksByClaim.get(claim.id)?.length > 0 && el("button", { class: "back", onclick: () => select(claim.id, "text") }, label("show_in_text")),
        claim.score !== null && claim.verdict !== "contradicted" && el("span", {}, label("score", { percent: number(claim.score, { style: "percent" }) })))));
}

function claimList(claims, host) {
  const onkeydown = (event) => {
    const item = event.target.closest(".claim");
    const next = { ArrowDown: item?.nextSibling, ArrowUp: item?.previousSibling }[event.key];
    if (!next) return;
    event.preventDefault();
    select(Number(next.dataset.claim), "card");
    if (!host.embedded) select(Number(next.dataset.claim), "beside");
  };
  return el("ul", { id: "claims", onkeydown }, claims.map((claim) => card(claim, host)));
}

// `goTo` is "card" or "text" to move there, or "beside" to bring the place into view only if the card stays in view too.
function select(id, goTo) {
  const [before, chosen] = [".open", `[data-claim="${id}"]`].map((which) => document.querySelector(`.claim${which}`));
  const marks = marksByClaim.get(id) ?? [];
  for (const [item, open] of [[before, false], [chosen, true]]) {
    item?.classList.toggle("open", open);
    if (item?.matches(".verified")) item.firstChild.setAttribute("aria-expanded", open);
  }
  for (const mark of document.querySelectorAll(".mark[aria-current]")) mark.removeAttribute("aria-current");
  for (const mark of marks) mark.setAttribute("aria-current", "true");
  if (goTo === "card") {
    chosen.firstChild.focus({ preventScroll: true });
    chosen.scrollIntoView({ block: "nearest" });
  } else if (marks.length && (goTo === "text" || (goTo === "beside" && document.querySelector(".long-text")))) {
    showTab("original");
    if (goTo === "text") marks[0].focus({ preventScroll: true });
    marks[0].scrollIntoView({ block: "nearest" });
  }
}

function claimAsText(claim) {
  const quoted = (text) => label("quoted", { text });
  const corrections = claim.edits.length ? claim.edits.map(([was, now]) => `${quoted(was)} → ${quoted(now)}`) : [correctionOf(claim)];
  return [
    `${SIGNS[claim.verdict]} ${nameOf(claim)}, ${labelled(label(claim.verdict), claim.text)}`,
    claim.subject && subjectOf(claim),
    claim.explanation,
    claim.overruled && labelled(label("overruled"), claim.overruled),
    ...corrections.filter(Boolean).map((correction) => labelled(label("correction"), correction)),
    ...claim.citations.map((cited) => labelled(citedAs(cited), cited.text || cited.url)),
    ...grouped(claim.evidence).flat().map(evidenceAsText),
  ].filter(Boolean).join("\n  ");
}
