// A card for each claim, and choosing one. A problem's card is always open, so that reading, copying and printing miss none.

let marksByClaim = new Map();

const problemsFirst = (claims) => claims.toSorted((a, b) => PROBLEMS_FIRST.indexOf(a.verdict) - PROBLEMS_FIRST.indexOf(b.verdict));
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const sourceName = (evidence) => evidence.file || evidence.title || evidence.url;

function factsOf(evidence) {
  const places = ["page", "slide", "sheet", "cell"].filter((name) => evidence[name]);
  return [
    evidence.site !== evidence.title && evidence.site,
    ...(places.length || !evidence.line ? places : ["line"]).map((name) => label(name, { place: evidence[name] })),
    evidence.published ?? (evidence.url && label("undated")),
    evidence.kind === "snippet" && label("snippet"),
  ].filter(Boolean);
}

// Only the list of sources shows numbers, since only there does a [n] of the answer lead.
function quote(evidence, host, numbered) {
  return el("figure", { class: evidence.stance, "data-evidence": evidence.id, tabindex: numbered && -1 },
    el("blockquote", {}, evidence.quote),
    el("figcaption", { class: "quiet" },
      numbered ? el("span", { class: "number" }, `[${evidence.id}] `) : [el("span", { class: "tone" }, labelOf("stance", evidence.stance)), " · "],
      link(evidence.url, sourceName(evidence), host), factsOf(evidence).map((fact) => ` · ${fact}`)));
}

// A correction may end by repeating the quote, which the card shows anyway.
function correctionOf(claim) {
  const opening = wording().phrases.source_says.split("{")[0];
  return (claim.correction ?? "").split(opening)[0].trim();
}

// What a card needs beyond the claim: its disputed words and its edits, as words in place of spans.
function detailed(claims, edits, text) {
  const units = spanConverter(text ?? "");
  const editsOf = Map.groupBy(edits ?? [], (edit) => edit.claim);
  return problemsFirst(claims).map((claim) => {
    const at = (span) => (claim.span ? (text ?? "").slice(...units(span)) : Array.from(claim.text).slice(...span).join(""));
    return {
      ...claim,
      doubted: claim.disputed.map((span) => ({ words: at(span), near: span[0] - (claim.span?.[0] ?? 0) })),
      edits: (editsOf.get(claim.id) ?? []).map((edit) => [at(edit.span), edit.replacement]),
    };
  });
}

// A claim's text may lack the markup of its span, so each disputed stretch is looked for back from its place there.
function withDoubts({ text, doubted }) {
  const wrong = new Array(text.length).fill(false);
  for (const { words, near } of doubted) {
    const start = text.lastIndexOf(words, near) < 0 ? text.indexOf(words) : text.lastIndexOf(words, near);
    if (start >= 0) wrong.fill(true, start, start + words.length);
  }
  return runs([...wrong.keys()], (at) => wrong[at], (marked, run) => {
    const words = text.slice(run[0], run.at(-1) + 1);
    return marked ? el("mark", {}, words) : words;
  });
}

// A list's lead-in reads on into the claim, and needs no label.
const subjectOf = ({ subject }) => (subject.endsWith(":") ? subject : labelled(label("subject"), subject));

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
      el("span", { class: "top" }, signed(claim.verdict, capitalised(verdictOf(claim))), " ", el("span", { class: "quiet" }, label("claim", { id: claim.id }))),
      claim.subject && el("span", { class: "quiet subject" }, subjectOf(claim)),
      el("span", { dir: "auto" }, withDoubts(claim))),
    el("div", { class: "detail" },
      !stock && el("p", {}, claim.explanation),
      claim.edits.map(([was, now]) => line("correction", el("del", {}, was), " → ", el("ins", {}, now))),
      !claim.edits.length && correctionOf(claim) && line("correction", correctionOf(claim)),
      claim.citations.map((cited) => el("p", { class: "quiet" },
        labelled(label("cited_link", { status: labelOf("link", cited.status) })), link(cited.url, cited.url, host))),
      claim.evidence.map((evidence) => quote(evidence, host)),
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
    `${SIGNS[claim.verdict]} ${label("claim", { id: claim.id })}, ${labelled(label(claim.verdict), claim.text)}`,
    claim.subject && subjectOf(claim),
    claim.explanation,
    ...corrections.filter(Boolean).map((correction) => labelled(label("correction"), correction)),
    ...claim.evidence.map(evidenceAsText),
  ].filter(Boolean).join("\n  ");
}

function evidenceAsText(evidence) {
  const source = [sourceName(evidence), ...factsOf(evidence), evidence.url].filter(Boolean);
  return `${label("quoted", { text: evidence.quote })} (${source.join(", ")})`;
}
