// Lays out a result. `asked` has its language and its question, text or file name; `host` has what the host can do.

const toolOf = (result) => ("accepted" in result ? "critic_answer" : result.parts ? "bounded_search" : "verify_claims");

function headline(result) {
  if ("accepted" in result) return asHeadline(result.accepted ? "accepted" : "not_accepted");
  if (result.parts) return asHeadline("parts_answered", { answered: result.parts.filter((part) => part.answered).length, total: result.parts.length });
  const { verified, contradicted, unverifiable, unchecked } = result.counts;
  const problems = contradicted + unverifiable;
  const total = problems + verified + unchecked;
  const { references = [] } = result;
  if (!problems && faultyReferences(result).length) return label("head_references", { count: faultyReferences(result).length });
  if (!total && references.length) return label("head_references_found", { count: references.filter(({ status }) => status === "found").length, total: references.length });
  if (total === unchecked) return total || result.status === "partial" ? label("not_checked") : asHeadline("nothing_to_check");
  if (unchecked) return asHeadline("progress", { done: total - unchecked, total });
  if (total === 1) return capitalised(label(PROBLEMS_FIRST.find((verdict) => result.counts[verdict])));
  if (!problems) return label("head_verified", { count: total });
  return label("head_attention", { count: problems, total });
}

function judgedBy({ reasoner, checked_at: checked }) {
  const judge = label(["local", "assistant"].includes(reasoner) ? `judge_${reasoner}` : "judge", { name: reasoner });
  return `${new Date(checked).toLocaleDateString(document.documentElement.lang, { dateStyle: "long" })} · ${judge}`;
}

const stopped = ({ stop_reason: reason }) => label("stopped", { cause: wording().phrases[reason] ?? labelOf("stop", reason) });

function notices(result, asked, host) {
  const command = asked.command ?? label("resume_call", { tool: toolOf(result), run_id: result.run_id }) + (asked.caps ?? "");
  // The assistant sends its rulings unasked.
  const goOn = result.stop_reason !== "needs_rulings" && el("p", {},
    label(host.embedded ? "go_on_assistant" : "go_on_command"), " ", el("code", {}, command), " ", copyButton(label("copy"), () => command));
  return [
    result.status === "partial" && el("div", { class: "notice", role: "alert" }, el("p", {}, el("strong", {}, stopped(result))), goOn),
    result.warnings.map((warning) => el("p", { class: "notice" }, el("strong", {}, labelled(label("warning"))), warning)),
  ];
}

// Each row is [met, state, text, note].
const partRows = ({ parts = [] }) => parts.map((part) => [part.answered || null, part.answered ? "answered" : "not_answered", part.question]);
const criterionRows = ({ criteria = [] }) => criteria.map(({ met, criterion, feedback }) => [met, met ? "met" : met === null ? "not_judged" : "not_met", criterion, feedback]);

function checklist(title, rows) {
  const tone = (met) => (met ? "verified" : met === null ? "unchecked" : "contradicted");
  return rows.length > 0 && section(title, el("ul", { class: "checklist" }, rows.map(([met, state, text, note]) =>
    el("li", {}, signed(tone(met), labelled(label(state))), text, note && el("p", { class: "quiet" }, note)))));
}

function spending({ usage, caps, steps }) {
  const gauge = (name, used, cap, show = number) => el("label", {},
    `${label(name)} `, el("strong", {}, show(used)), cap !== null && [` / ${show(cap)}`, el("meter", { value: used, max: cap || 1 })]);
  const step = ({ action, cached, input }) => el("li", {}, labelled(labelOf("step", action) + (cached ? ` (${label("cached")})` : ""), input));
  return el("footer", {}, section(label("spend"),
    el("div", { class: "spend" },
      gauge("searches", usage.searches, caps.max_searches),
      gauge("reads", usage.reads, caps.max_reads),
      gauge("cost", usage.cost_usd, caps.max_cost_usd, (usd) => number(usd, { style: "currency", currency: "USD" })),
      gauge("time", usage.seconds, caps.max_seconds, (seconds) => `${number(seconds, { maximumFractionDigits: 1 })} s`)),
    steps.length > 0 && el("details", { class: "steps" }, el("summary", {}, label("steps", { count: steps.length })), el("ul", { class: "quiet" }, steps.map(step)))));
}

function showTab(name) {
  for (const tab of document.querySelectorAll("[data-tab]")) tab.setAttribute("aria-pressed", tab.dataset.tab === name);
  for (const panel of document.querySelectorAll("[data-panel]")) panel.classList.toggle("away", panel.dataset.panel !== name);
  fitColumns();
}

// Until its last page has come, a result holds only part of the corrected text.
const hasCorrections = (result) => result.edits?.length > 0 && result.corrected_text && !result.next_cursor;

// What the edits leave as it was, worst first, each as [verdict, a line that names it].
function problemsLeft(result) {
  const mended = new Set(result.edits.map((edit) => edit.claim));
  const named = (verdict, state, text) => [verdict, `${SIGNS[verdict]} ${labelled(capitalised(state), text)}`];
  return [
    ...problemsFirst(result.claims).filter(({ id, verdict }) => verdict !== "verified" && !mended.has(id)).map((claim) => named(claim.verdict, label(claim.verdict), claim.text)),
    ...faultyReferences(result).map((reference) => named(toneOf(reference), labelOf("lookup", reference.status), reference.text)),
  ];
}

// A copy travels without the page, so the problems in it are named at its end.
function correctedCopy(result, left) {
  const lines = left.map(([, line]) => `- ${line}\n`).join("");
  return result.corrected_text + (lines && `\n\n---\n\n${label("still_open", { which: left.length })}\n\n${lines}`);
}

function yourText(text, marked, result, host) {
  const original = [marked, skippedList(text, result.skipped)];
  if (!hasCorrections(result)) return section(label("your_text"), original);
  const tab = (name, title) => el("button", { "data-tab": name, onclick: () => showTab(name) }, title);
  const left = problemsLeft(result);
  return el("section", {},
    el("div", { class: "tabs" }, tab("original", label("your_text")), tab("corrected", `${label("corrected_text")} (${result.edits.length})`)),
    el("div", { "data-panel": "original" }, el("h2", {}, label("your_text")), original),
    el("div", { "data-panel": "corrected" }, el("h2", {}, label("corrected_text")),
      left.length > 0 && el("div", { class: "notice" }, el("strong", {}, label("still_open", { which: left.length })), el("ul", {}, left.map(([, line]) => el("li", { dir: "auto" }, line)))),
      correctedText(text, result, host)));
}

function reportAsText(result, subject, claims, sources) {
  return [
    [subject, headline(result), judgedBy(result), result.status === "partial" && stopped(result)].filter(Boolean).join("\n"),
    ...result.warnings.map((warning) => labelled(label("warning"), warning)),
    result.answer,
    [...partRows(result), ...criterionRows(result)].map(([, state, text]) => labelled(label(state), text)).join("\n"),
    sources.map((evidence) => `[${evidence.id}] ${evidenceAsText(evidence)}`).join("\n"),
    ...claims.map(claimAsText),
    ...(result.references ?? []).map(referenceAsText),
    ...(result.history ?? []).map(versionAsText),
    hasCorrections(result) && `${labelled(label("corrected_text"))}\n${correctedCopy(result, problemsLeft(result))}`,
    result.next_cursor && label("one_page"),
  ].filter(Boolean).join("\n\n");
}

// The text and the claims both stay in view: a short text stays put, and beside a long one the claims scroll on their own.
function fitColumns() {
  const columns = document.querySelector(".columns.two");
  const [text, claims] = columns?.children ?? [];
  columns?.classList.toggle("long-text", claims.offsetLeft !== text.offsetLeft && text.offsetHeight > innerHeight);
}

function draw(result, asked, host) {
  useLanguage(asked.language);
  const prose = result.answer ?? asked.text;
  const [marked, marks] = prose ? markedText(prose, result, host) : [null, new Map()];
  marksByClaim = marks;
  const claims = detailed(result.claims ?? [], result.edits, prose);
  const inClaims = new Set(claims.flatMap((claim) => claim.evidence.map((evidence) => evidence.id)));
  const sources = (result.evidence ?? []).filter(({ id }) => result.answer.includes(`[${id}]`) || !inClaims.has(id));
  const sourceList = sources.length > 0 && section(label("sources"), el("div", { id: "sources" }, evidenceList(sources, host, true)));
  const shown = result.history && shownVersion(result);
  const answerTitle = shown ? `${label("answer")} · ${label("version", { number: `${shown}/${result.iterations}` })}` : label("answer");
  const left = [
    marked && ("answer" in result ? section(answerTitle, marked, claims.length > 0 && !result.next_cursor && el("p", { class: "quiet" }, label("unmarked"))) : yourText(prose, marked, result, host)),
    claims.length > 0 && sourceList,
    checklist(label("parts"), partRows(result)),
    checklist(label("criteria"), criterionRows(result)),
    versionList(result, shown),
  ].filter(Boolean);
  const right = [claims.length > 0 ? section(label("claims"), claimList(claims, host)) : sourceList, referenceList(result, host)].filter(Boolean);
  const subject = [asked.question, asked.name].filter(Boolean).join(" · ") || marked?.querySelector("h3, h4")?.textContent;

  document.title = [subject, label("title")].filter(Boolean).join(" · ");
  document.getElementById("report").replaceChildren(el("div", {},
    el("header", {},
      el("div", {},
        subject && el("p", { class: "asked", dir: "auto" }, subject),
        el("h1", {}, headline(result)),
        el("ul", { class: "tally" }, PROBLEMS_FIRST.filter((verdict) => result.counts?.[verdict]).map((verdict) =>
          el("li", { class: `tone ${verdict}` }, `${SIGNS[verdict]} ${labelled(capitalised(label(verdict)), result.counts[verdict])}`)),
          faultyReferences(result).length > 0 && el("li", { class: "tone contradicted" }, label("head_references", { count: faultyReferences(result).length }))),
        el("p", { class: "quiet" }, judgedBy(result))),
      el("div", { class: "actions" },
        hasCorrections(result) && copyButton(label("copy_corrected"), () => correctedCopy(result, problemsLeft(result).filter(([verdict]) => verdict === "contradicted"))),
        result.answer && !result.next_cursor && copyButton(label("copy_answer"), () => result.answer),
        copyButton(label("copy_report"), () => reportAsText(result, subject, claims, sources)))),
    notices(result, asked, host),
    el("div", { class: left.length && right.length ? "columns two" : "columns" }, el("div", {}, left), el("div", {}, right)),
    result.next_cursor && (host.more
      ? el("button", { class: "action more", onclick: host.more }, label("show_rest"))
      : el("p", { class: "notice" }, label("one_page"))),
    spending(result)));
  showTab("original");
}

// Some hosts withhold the structured result. The text block says the same, in Markdown.
function drawTextBlock(markdown, asked, host) {
  useLanguage(asked.language);
  document.getElementById("report").replaceChildren(el("div", {},
    el("header", {}, el("h1", {}, label("title")), el("div", { class: "actions" }, copyButton(label("copy_report"), () => markdown))),
    el("div", { class: "prose", dir: "auto" }, renderMarkdown(markdown, (letters) => styledNodes(letters, host)))));
}

addEventListener("resize", fitColumns);
