// Quotes, table rows and references, as elements and as plain text.

const REFERENCE_TONES = { mismatch: "contradicted", retracted: "contradicted", not_found: "unverifiable", unchecked: "unchecked", found: "verified" };

const sourceName = (evidence) => evidence.file || evidence.title || evidence.url;
const placesOf = (item, names) => names.filter((name) => item[name]).map((name) => label(name, { place: item[name] }));

function factsOf(evidence) {
  const places = placesOf(evidence, ["page", "slide", "sheet", "cell"]);
  return [
    evidence.site !== evidence.title && evidence.site,
    ...(places.length ? places : placesOf(evidence, ["line"])),
    evidence.published ?? (evidence.url && label("undated")),
    evidence.kind === "snippet" && label("snippet"),
  ].filter(Boolean);
}

// The cells of each line of a quote, or null unless the quote is rows of a table.
function rowsOf({ quote: words }) {
  const lines = words.trim().split(/\s*[\r\n]\s*/);
  if (!lines.every((line) => /^\|.*\|$/.test(line))) return null;
  return lines.filter((line) => !/^[|:\s-]*---[|:\s-]*$/.test(line)).map((text) => cellsOf({ at: 0, text }));
}

const cellWords = (cell) => inlineLetters(lettersOf([cell], true), new Map()).map((letter) => letter.char).join("");

// The evidence in groups: the rows of one table go together, in their order there, and any other quote stands alone.
function grouped(items) {
  const keyOf = (item) => JSON.stringify([sourceName(item), item.url, item.sheet, item.slide, rowsOf(item)[0]?.length]);
  const groups = Map.groupBy(items, (item) => (rowsOf(item) ? keyOf(item) : item));
  return [...groups.values()].map((group) => group.toSorted((a, b) => a.line - b.line));
}

// Only the list of sources shows numbers, since only there does a [n] of the answer lead.
function evidenceList(items, host, numbered) {
  const anchor = (item) => ({ "data-evidence": item.id, tabindex: numbered && -1 });
  const tag = (item) => (numbered ? el("span", { class: "number" }, `[${item.id}] `) : el("span", { class: "tone" }, labelOf("stance", item.stance)));
  const caption = (item, ...start) => el("figcaption", { class: "quiet" }, start, link(item.url, sourceName(item), host), factsOf(item).map((fact) => ` · ${fact}`));
  const computed = items.some((item) => item.kind === "calculation");

  function grid(group) {
    const headed = group.length > 1 && group[0].stance === "context" && (computed || group[1].stance !== "context");
    const sides = new Set(group.slice(headed ? 1 : 0).map((item) => item.stance));
    const alike = sides.size === 1 && !numbered;
    const rows = group.flatMap((item, place) => rowsOf(item).map((cells) => el("tr", { class: item.stance, ...anchor(item) },
      cells.map((cell) => el(headed && !place ? "th" : "td", {}, cellWords(cell))),
      el("td", { class: "quiet place" }, !alike && [tag(item), " "], placesOf(item, [item.cell ? "cell" : item.page ? "page" : "line"])))));
    const source = { ...group.at(-1), line: null, cell: null, page: null };
    return el("figure", { class: source.stance }, tableOf(rows), caption(source, alike && [tag(source), " · "]));
  }

  return grouped(items).map((group) => (rowsOf(group[0]) ? grid(group)
    : el("figure", { class: group[0].stance, ...anchor(group[0]) }, el("blockquote", {}, group[0].quote), caption(group[0], tag(group[0]), !numbered && " · "))));
}

function evidenceAsText(evidence) {
  const source = [sourceName(evidence), ...factsOf(evidence), evidence.url].filter(Boolean);
  const words = rowsOf(evidence)?.map((cells) => cells.map(cellWords).join(" · ")).join("; ") ?? evidence.quote;
  return `${label("quoted", { text: words })} (${source.join(", ")})`;
}

const toneOf = (reference) => REFERENCE_TONES[reference.status] ?? "unchecked";
const faultyReferences = ({ references = [] }) => references.filter((reference) => ["contradicted", "unverifiable"].includes(toneOf(reference)));
const recordWords = ({ authors, year, title, venue }) => [authors.slice(0, 3).join(", ") + (authors.length > 3 ? " …" : ""), year, title, venue].filter(Boolean).join(" · ");

function referenceList({ references = [] }, host) {
  const worstFirst = references.toSorted((a, b) => PROBLEMS_FIRST.indexOf(toneOf(a)) - PROBLEMS_FIRST.indexOf(toneOf(b)) || b.problems.length - a.problems.length);
  return references.length > 0 && section(label("references"), el("ul", { id: "references" }, worstFirst.map((reference) =>
    el("li", {},
      signed(toneOf(reference), capitalised(labelOf("lookup", reference.status))),
      el("p", { dir: "auto" }, reference.text),
      reference.problems.map((problem) => el("p", {}, problem)),
      reference.record && el("p", { class: "quiet" }, labelled(label("record")), link(reference.record.url, recordWords(reference.record), host))))));
}

function referenceAsText(reference) {
  const { status, text, problems, record } = reference;
  const found = record && labelled(label("record"), [recordWords(record), record.url].filter(Boolean).join(" "));
  return [`${SIGNS[toneOf(reference)]} ${labelled(capitalised(labelOf("lookup", status)), text)}`, ...problems, found].filter(Boolean).join("\n  ");
}
