// The versions of an answer: which one is shown, and what changed from each to the next.

const MOST_COMPARISONS = 4e6;
const CONTEXT_WORDS = 8;

const wordsOf = (text) => text.replace(/ ?\[\d+\]/g, "").split(/\s+/).filter(Boolean);

// Each word with what became of it: "" if kept, "del" or "ins". Kept words are a longest common subsequence.
function wordChanges(old, now) {
  let [head, tail] = [0, 0];
  const shorter = Math.min(old.length, now.length);
  while (head < shorter && old[head] === now[head]) head += 1;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail += 1;
  const [a, b] = [old, now].map((words) => words.slice(head, words.length - tail));
  const tagged = (tag, words) => words.map((word) => [tag, word]);
  const middle = [];
  let [i, j] = [0, 0];
  if (a.length * b.length <= MOST_COMPARISONS) {
    const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
    for (let x = a.length - 1; x >= 0; x -= 1) {
      for (let y = b.length - 1; y >= 0; y -= 1) common[x][y] = a[x] === b[y] ? common[x + 1][y + 1] + 1 : Math.max(common[x + 1][y], common[x][y + 1]);
    }
    while (i < a.length && j < b.length) {
      if (a[i] === b[j]) middle.push(["", a[i++]]), j++;
      else middle.push(common[i + 1][j] >= common[i][j + 1] ? ["del", a[i++]] : ["ins", b[j++]]);
    }
  }
  return [tagged("", old.slice(0, head)), middle, tagged("del", a.slice(i)), tagged("ins", b.slice(j)), tagged("", old.slice(old.length - tail))].flat();
}

// The answer is the best version, which need not be the last, with source numbers and warnings added.
function shownVersion({ answer, history, accepted }) {
  const distance = (past) => wordChanges(wordsOf(past.text), wordsOf(answer)).filter(([tag]) => tag).length;
  const candidates = history.filter((past) => past.accepted === accepted).map((past) => [distance(past), past.iteration]);
  return candidates.sort((a, b) => a[0] - b[0] || b[1] - a[1])[0]?.[1] ?? history.at(-1)?.iteration;
}

function changesBetween(before, after) {
  const changes = wordChanges(wordsOf(before.text), wordsOf(after.text));
  const stretch = (tag, run) => {
    const words = run.map(([, word]) => word);
    if (!tag && words.length > 3 * CONTEXT_WORDS) words.splice(CONTEXT_WORDS, words.length - 2 * CONTEXT_WORDS, "…");
    return [el(tag || "span", {}, words.join(" ")), " "];
  };
  return before.text && changes.some(([tag]) => tag) && el("p", { class: "changes", dir: "auto" },
    el("span", { class: "quiet" }, labelled(label("changes", { number: before.iteration }))), runs(changes, ([tag]) => tag, stretch));
}

function versionList({ history }, shown) {
  return history?.length > 0 && section(label("versions"), el("ul", { class: "checklist" }, history.map((past, place) =>
    el("li", {},
      signed(past.accepted ? "verified" : "contradicted", label("version", { number: past.iteration })),
      past.iteration === shown && ` · ${label("answer")}`,
      place > 0 && changesBetween(history[place - 1], past),
      el("p", { class: "quiet" }, past.feedback)))));
}

const versionAsText = ({ iteration, accepted, text, feedback }) =>
  [`${SIGNS[accepted ? "verified" : "contradicted"]} ${labelled(label("version", { number: iteration }), feedback)}`, text].filter(Boolean).join("\n");
