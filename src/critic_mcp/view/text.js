// The checked text with its claims marked, and the same text with the edits made.

// Consecutive items that share a key, each run passed to `make`.
function runs(items, key, make) {
  const nodes = [];
  for (let from = 0, to = 0; from < items.length; from = to) {
    while (to < items.length && key(items[to]) === key(items[from])) to += 1;
    nodes.push(make(key(items[from]), items.slice(from, to)));
  }
  return nodes;
}

// `cited` has the ids of the sources that a [n] may stand for.
function styledNodes(letters, host, cited = new Set()) {
  const citation = (piece, place) => {
    const id = place % 2 && Number(piece.slice(1, -1));
    if (!cited.has(id)) return piece;
    const onclick = () => document.querySelector(`#sources [data-evidence="${id}"]`).focus();
    return el("button", { class: "cite", "aria-label": `${label("source")} ${id}`, onclick }, piece);
  };
  const styled = (style, run) => {
    const text = run.map((letter) => letter.char).join("");
    const plain = style & STYLES.code || run[0].url ? text : text.split(/(\[[1-9]\d*\])/).map(citation);
    return Object.keys(STYLES).reduce((inner, tag) => (style & STYLES[tag] ? el(tag, {}, inner) : inner), plain);
  };
  return runs(letters, (letter) => letter.url, (url, run) => {
    const nodes = runs(run, (letter) => letter.style, styled);
    return url ? link(url, nodes, host) : nodes;
  });
}

const pressed = (act) => (event) => {
  if (event.target.closest("a, button") || (event.key && !["Enter", " "].includes(event.key))) return;
  event.preventDefault();
  act(event.currentTarget);
};

// Returns the element, and for each claim's id the marks over its words. Several claims may share one sentence.
function markedText(text, result, host) {
  const units = spanConverter(text);
  const claims = (result.claims ?? []).filter((claim) => claim.span);
  const owners = new Array(text.length);
  const disputed = new Array(text.length).fill(false);
  const size = (claim) => claim.span[1] - claim.span[0];
  const worstOnTop = (a, b) => PROBLEMS_FIRST.indexOf(b.verdict) - PROBLEMS_FIRST.indexOf(a.verdict) || size(b) - size(a);
  for (const owner of [...(result.skipped ?? []), ...(result.references ?? []).filter(({ span }) => span), ...claims.toSorted(worstOnTop)]) owners.fill(owner, ...units(owner.span));
  for (const span of claims.flatMap((claim) => claim.disputed)) disputed.fill(true, ...units(span));

  const cited = new Set(result.evidence?.map((evidence) => evidence.id));
  const [marksOf, lastOf] = [new Map(), new Map()];
  const words = (letters) => runs(letters, (letter) => disputed[letter.at], (wrong, run) =>
    (wrong ? el("mark", {}, styledNodes(run, host, cited)) : styledNodes(run, host, cited)));

  function owned(owner, letters) {
    if (!owner || ["heading", "code"].includes(owner.reason)) return words(letters);
    if (owner.status) {
      const node = el("span", { class: `cited ${toneOf(owner)}`, title: labelOf("lookup", owner.status) }, words(letters));
      return lastOf.set(owner, node).get(owner);
    }
    if (!owner.verdict) {
      const why = labelled(label("not_checked"), labelOf("skip", owner.reason));
      const onclick = pressed((node) => node.classList.toggle("explained"));
      return el("span", { class: "skipped", title: why, "data-why": why, onclick }, words(letters));
    }
    const choose = pressed(() => select(owner.id, "card"));
    const mark = el("span", {
      class: `mark ${owner.verdict}${owner.disputed.length ? " narrowed" : ""}`, role: "button", tabindex: 0,
      title: `${label("claim", { id: owner.id })} · ${label(owner.verdict)}`, "data-claim": owner.id, onclick: choose, onkeydown: choose,
    }, words(letters));
    if (!marksOf.has(owner)) marksOf.set(owner, []);
    marksOf.get(owner).push(mark);
    return mark;
  }

  const nodes = renderMarkdown(text, (letters) => runs(letters, (letter) => owners[letter.at], owned));
  for (const [claim, marks] of marksOf) marks.at(-1).dataset.sign = SIGNS[claim.verdict];
  for (const [reference, node] of lastOf) node.dataset.sign = SIGNS[toneOf(reference)];
  const over = (claim) => marksOf.get(claim) ?? marksOf.get(owners[units(claim.span)[0]]) ?? [];
  return [el("div", { class: "prose", dir: "auto" }, nodes), new Map(claims.map((claim) => [claim.id, over(claim)]))];
}

// The old words are drawn by the style sheet, so that selecting and copying this text gives only the new ones.
function correctedText(text, { edits, corrected_text: corrected }, host) {
  const units = spanConverter(text);
  const changes = new Array(corrected.length);
  let shift = 0;
  for (const edit of edits.toSorted((a, b) => a.span[0] - b.span[0])) {
    const [start, end] = units(edit.span);
    changes.fill({ was: text.slice(start, end) }, start + shift, start + shift + edit.replacement.length);
    shift += edit.replacement.length - (end - start);
  }
  const paint = (letters) => runs(letters, (letter) => changes[letter.at], (change, run) => {
    if (!change) return styledNodes(run, host);
    const node = el("ins", { "data-was": change.was || undefined }, styledNodes(run, host));
    change.was = "";
    return node;
  });
  return el("div", { class: "prose", dir: "auto" }, renderMarkdown(corrected, paint));
}

function skippedList(text, skipped) {
  const units = spanConverter(text);
  return skipped?.length > 0 && el("details", { class: "skips" },
    el("summary", {}, label("skipped", { count: skipped.length })),
    el("ul", { class: "quiet" }, skipped.map(({ span, reason }) => {
      const words = text.slice(...units(span));
      return el("li", {}, labelled(label("quoted", { text: words.length > 120 ? `${words.slice(0, 119)}…` : words }), labelOf("skip", reason)));
    })));
}
