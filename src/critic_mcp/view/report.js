"use strict";
// Draws a result. Every string from it enters the page as a text node, never as markup.

const VERDICTS = {
  contradicted: ["✗", "Contradicted"],
  unverifiable: ["?", "Unverifiable"],
  unchecked: ["–", "Unchecked"],
  verified: ["✓", "Verified"],
};
const ORDER = Object.keys(VERDICTS);
const spaced = (name) => String(name).replaceAll("_", " ");

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(3).filter(Boolean));
  return node;
}

const section = (title, ...children) => el("section", {}, el("h2", {}, title), children);
const signed = (verdict, label) => el("span", { class: `tone ${verdict}` }, `${VERDICTS[verdict][0]} ${label}`);

function link(url, label, host) {
  if (!/^https?:\/\/\S+$/i.test(url ?? "")) return el("span", {}, label);
  const onclick = (event) => host.openLink && (event.preventDefault(), host.openLink(url));
  return el("a", { href: url, target: "_blank", rel: "noopener noreferrer", onclick }, label);
}

function quote(evidence, host) {
  const facts = [
    evidence.site !== evidence.title && evidence.site,
    evidence.page ? `page ${evidence.page}` : evidence.line && `line ${evidence.line}`,
    evidence.published ?? (evidence.url && "undated"),
    evidence.kind === "snippet" && "search snippet",
  ];
  const source = link(evidence.url, evidence.file || evidence.title || evidence.url, host);
  return el("figure", { class: evidence.stance, "data-evidence": evidence.id, tabindex: -1 },
    el("blockquote", {}, evidence.quote),
    el("figcaption", { class: "quiet" },
      el("span", { class: "tone" }, `[${evidence.id}] ${evidence.stance}`), " · ", source,
      facts.filter(Boolean).map((fact) => ` · ${fact}`)));
}

function select(id, moveFocus) {
  for (const node of document.querySelectorAll("[data-claim]")) {
    const chosen = node.dataset.claim === String(id);
    if (node.matches(".mark")) {
      if (chosen) node.setAttribute("aria-current", "true");
      else node.removeAttribute("aria-current");
      continue;
    }
    node.classList.toggle("open", chosen);
    node.firstChild.setAttribute("aria-expanded", chosen);
    node.lastChild.hidden = !chosen;
    if (chosen && moveFocus) {
      node.firstChild.focus({ preventScroll: true });
      node.scrollIntoView({ block: "nearest" });
    }
  }
}

function showEvidence(id) {
  const figure = document.querySelector(`figure[data-evidence="${id}"]`);
  select(figure.closest(".claim")?.dataset.claim);
  figure.focus();
}

function claimList(claims, host) {
  const sorted = [...claims].sort((a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict));
  const onkeydown = (event) => {
    const item = event.target.closest(".claim");
    const next = { ArrowDown: item?.nextSibling, ArrowUp: item?.previousSibling }[event.key];
    if (next) event.preventDefault(), select(next.dataset.claim, true);
  };
  return el("ul", { id: "claims", onkeydown }, sorted.map((claim) => {
    const label = `${VERDICTS[claim.verdict][1]}${claim.reason ? `: ${spaced(claim.reason)}` : ""} · #${claim.id}`;
    const onclick = (event) => select(event.currentTarget.parentNode.matches(".open") ? null : claim.id);
    return el("li", { class: `claim ${claim.verdict}`, "data-claim": claim.id },
      el("button", { "aria-expanded": false, onclick }, signed(claim.verdict, label), claim.text),
      el("div", { class: "detail", hidden: "" },
        el("p", {}, claim.explanation),
        claim.correction && el("p", {}, el("strong", {}, "Correction: "), claim.correction),
        claim.citations.map((cited) => el("p", { class: "quiet" }, `Cited link, ${cited.status}: `, link(cited.url, cited.url, host))),
        claim.evidence.map((evidence) => quote(evidence, host))));
  }));
}

// The little of Markdown that an answer needs: escapes, code, bold, links and evidence markers.
function inline(text, cited, host) {
  const pattern = /\\([\\`*_[\]<>|~&])|`([^`\n]+)`|\*\*([^*\n]+)\*\*|\[([^\]\n]*)\]\((https?:[^\s)]+)\)|<(https?:[^\s>]+)>|\[(\d+)\]/g;
  const nodes = [];
  let from = 0;
  for (const match of text.matchAll(pattern)) {
    const [whole, escaped, code, bold, label, target, bare, id] = match;
    nodes.push(text.slice(from, match.index));
    from = match.index + whole.length;
    if (escaped) nodes.push(escaped);
    else if (code || bold) nodes.push(el(code ? "code" : "strong", {}, code || bold));
    else if (target || bare) nodes.push(link(target || bare, label || target || bare, host));
    else if (!cited.has(Number(id))) nodes.push(whole);
    else nodes.push(el("button", { class: "cite", "aria-label": `Evidence ${id}`, onclick: () => showEvidence(id) }, whole));
  }
  return [...nodes, text.slice(from)];
}

// Spans count code points, while JavaScript strings count UTF-16 units, so the text is split first.
function markedText(text, claims, cited, host) {
  const points = Array.from(text);
  const owners = new Array(points.length);
  const size = (claim) => claim.span[1] - claim.span[0];
  const worstOnTop = (a, b) => ORDER.indexOf(b.verdict) - ORDER.indexOf(a.verdict) || size(b) - size(a);
  for (const claim of claims.filter((claim) => claim.span).sort(worstOnTop)) owners.fill(claim, ...claim.span);

  function stretch(start, end) {
    const nodes = [];
    for (let from = start, to = start; from < end; from = to) {
      const claim = owners[from];
      while (to < end && owners[to] === claim) to += 1;
      const words = inline(points.slice(from, to).join(""), cited, host);
      if (!claim) {
        nodes.push(words);
        continue;
      }
      const choose = (event) => {
        if (event.target.closest("a, button") || (event.key && !["Enter", " "].includes(event.key))) return;
        event.preventDefault();
        select(claim.id, true);
      };
      const [sign, name] = VERDICTS[claim.verdict];
      nodes.push(el("span", {
        class: `mark ${claim.verdict}${owners[to] === claim ? "" : " last"}`, role: "button", tabindex: 0, title: name,
        "data-claim": claim.id, "data-sign": `${sign}${claim.id}`, onclick: choose, onkeydown: choose,
      }, words));
    }
    return nodes;
  }

  const nodes = [];
  let table = null;
  for (let start = 0, end; start < points.length; start = end + 1) {
    end = points.indexOf("\n", start);
    if (end < 0) end = points.length;
    const line = points.slice(start, end).join("");
    const heading = /^#{1,6} /.exec(line);
    if (!/^\s*\|.*\|\s*$/.test(line)) {
      table = null;
      nodes.push(heading ? el("span", { class: "heading" }, stretch(start + heading[0].length, end)) : stretch(start, end), "\n");
    } else if (!/^[\s|:-]+$/.test(line)) {
      const bars = points.slice(start, end).flatMap((point, at) => (point === "|" && points[start + at - 1] !== "\\" ? [start + at] : []));
      const cells = bars.slice(1).map((bar, at) => el(table ? "td" : "th", {}, stretch(bars[at] + 1, bar)));
      if (!table) nodes.push(table = el("table", {}));
      table.append(el("tr", {}, cells));
    }
  }
  const prose = el("div", { class: "prose", dir: "auto" });
  for (const node of nodes.flat(3)) prose.append(node);
  return prose;
}

function headline(result) {
  if ("accepted" in result) return result.accepted ? "Answer accepted" : "Answer not accepted";
  if (result.parts) return `${result.parts.filter((part) => part.answered).length} of ${result.parts.length} answered`;
  const total = Object.values(result.counts).reduce((sum, count) => sum + count);
  const open = total - result.counts.verified;
  if (!total) return "Nothing to check";
  const claims = total === 1 ? "claim" : "claims";
  return open ? `${open} of ${total} ${claims} ${open === 1 ? "needs" : "need"} attention` : `${total} ${claims} verified`;
}

function notices(result) {
  const partial = result.status === "partial" && el("p", { class: "notice", role: "alert" },
    el("strong", {}, `Partial result: ${spaced(result.stop_reason)}. `),
    "Some of the work was not done. To go on, resume run ", el("code", {}, result.run_id), ".");
  return [partial, result.warnings.map((warning) => el("p", { class: "notice" }, el("strong", {}, "Warning: "), warning))];
}

function checklist(title, rows) {
  const state = (met) => (met ? "verified" : met === null ? "unchecked" : "contradicted");
  return rows?.length > 0 && section(title, el("ul", {}, rows.map(([met, label, text, note]) =>
    el("li", {}, signed(state(met), `${label}: `), text, note && el("p", { class: "quiet" }, note)))));
}

function spending({ usage, caps, steps, reasoner, checked_at: checked }) {
  const gauge = (name, used, cap, show = String) => el("label", {},
    `${name} `, el("strong", {}, show(used)), cap === null ? "" : ` of ${show(cap)}`,
    cap !== null && el("meter", { value: used, max: cap || 1 }));
  return section("Spend",
    el("div", { class: "spend" },
      gauge("Searches", usage.searches, caps.max_searches),
      gauge("Page reads", usage.reads, caps.max_reads),
      gauge("Cost", usage.cost_usd, caps.max_cost_usd, (usd) => `$${usd.toFixed(2)}`),
      gauge("Time", usage.seconds, caps.max_seconds, (seconds) => `${Number(seconds.toFixed(1))} s`)),
    steps.length > 0 && el("details", {}, el("summary", {}, `Searches and other steps (${steps.length})`),
      el("ul", { class: "quiet" }, steps.map((step) => el("li", {}, `${step.action}${step.cached ? " (cached)" : ""}: ${step.input}`)))),
    el("p", { class: "quiet" }, `Judged by ${reasoner === "local" ? "the local model" : reasoner} on ${checked.slice(0, 10)}.`));
}

function draw(result, text, host) {
  const claims = result.claims ?? [];
  const inClaims = new Set(claims.flatMap((claim) => claim.evidence.map((evidence) => evidence.id)));
  const loose = (result.evidence ?? []).filter((evidence) => !inClaims.has(evidence.id));
  const prose = result.answer ?? text;
  const left = [
    prose && section("answer" in result ? "Answer" : "Your text",
      markedText(prose, claims, new Set(result.evidence?.map((evidence) => evidence.id)), host)),
    checklist("Parts", result.parts?.map((part) => [part.answered || null, part.answered ? "Answered" : "Not answered", part.question])),
    checklist("Criteria", result.criteria?.map((item) =>
      [item.met, item.met ? "Met" : item.met === null ? "Not judged" : "Not met", item.criterion, item.feedback])),
    checklist("Versions", result.history?.map((past) => [past.accepted, past.iteration, past.feedback])),
  ].filter(Boolean);
  const right = [
    claims.length > 0 && section("Claims, problems first", claimList(claims, host)),
    loose.length > 0 && section("Evidence", loose.map((evidence) => quote(evidence, host))),
  ].filter(Boolean);
  document.getElementById("report").replaceChildren(el("div", {},
    el("h1", {}, headline(result)),
    el("ul", { class: "tally" }, ORDER.filter((verdict) => result.counts?.[verdict]).map((verdict) =>
      el("li", { class: `tone ${verdict}` }, `${VERDICTS[verdict][0]} ${result.counts[verdict]} ${verdict}`))),
    notices(result),
    el("div", { class: left.length && right.length ? "columns two" : "columns" }, el("div", {}, left), el("div", {}, right)),
    result.next_cursor && (host.more
      ? el("button", { class: "more", onclick: host.more }, "Show the rest")
      : el("p", { class: "notice" }, "This is one page of a longer result. Ask for the next page to see more.")),
    spending(result)));
  select(document.querySelector(".claim:not(.verified)")?.dataset.claim);
}
