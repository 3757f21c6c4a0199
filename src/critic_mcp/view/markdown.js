// Markdown as elements. Libraries lose each character's place in the source, and the marks need it.
// A line is {at, text}: its offset and its words. `paint` turns letters, {at, char, style, url}, into nodes.
// HTML in the source stays text, and an image gives only its description.

const STYLES = { code: 1, em: 2, strong: 4, s: 8 };
const DEEPEST = 24;
const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,})/;
const HEADING = /^ {0,3}(#{1,6})(?:[ \t]+|$)/;
const UNDERLINE = /^ {0,3}(?:=+|-+)\s*$/;
const RULE = /^ {0,3}([-*_])(?:[ \t]*\1){2,}\s*$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( {0,3})(?:[-*+•]|(\d{1,9})[.)])(?: {1,4}|\t|$)/;
const INDENTED = /^(?: {4}|\t)/;
const DEFINITION = /^ {0,3}\[([^\]^][^\]]*)\]:\s*<?([^\s>]+)>?(?:\s+["'(].*)?\s*$/;
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0", mdash: "—", ndash: "–", copy: "©", euro: "€" };

const slice = (line, start, end) => ({ at: line.at + start, text: line.text.slice(start, end) });
const isBlank = (line) => !line.text.trim();
const indentOf = (line) => /^[ \t]*/.exec(line.text)[0].replaceAll("\t", "    ").length;
const startsBlock = ({ text }) => [FENCE, HEADING, RULE, QUOTE].some((start) => start.test(text)) || (ITEM.test(text) && (ITEM.exec(text)[2] ?? "1").length < 3);
const isTable = (lines, first) => lines[first].text.includes("|") && /^(?=.*\|)(?=.*-)[\s|:-]+$/.test(lines[first + 1]?.text ?? "");

function outdent(line, columns) {
  let cut = 0;
  for (let width = 0; width < columns && /[ \t]/.test(line.text[cut] ?? ""); cut += 1) width += line.text[cut] === "\t" ? 4 : 1;
  return slice(line, cut);
}

function renderMarkdown(source, paint) {
  const lines = [...source.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)].map((match) => ({ at: match.index, text: match[1] }));
  if (source.startsWith("\ufeff")) lines[0] = slice(lines[0], 1);
  const defined = new Map(lines.map(({ text }) => DEFINITION.exec(text)).filter(Boolean).map(([, name, url]) => [name.toLowerCase(), url]));
  const inline = (part) => paint(inlineLetters(lettersOf(part, true), defined));
  const code = (part) => el("pre", {}, paint(lettersOf(part, false)));

  // The place of the first line from `start` on that `test` rejects.
  function until(part, start, test) {
    while (start < part.length && test(part[start], start)) start += 1;
    return start;
  }

  function list(part, first, depth) {
    const start = ITEM.exec(part[first].text)[2];
    const node = el(start ? "ol" : "ul", { start });
    let end = first;
    for (let item; end < part.length && (item = ITEM.exec(part[end].text)) && !item[2] === !start && !RULE.test(part[end].text); ) {
      const from = end;
      const inside = (line, place) => isBlank(line) || indentOf(line) > item[1].length + 1 || !(isBlank(part[place - 1]) || ITEM.test(line.text) || startsBlock(line));
      end = until(part, from + 1, inside);
      const rest = part.slice(from + 1, end).map((line) => outdent(line, item[0].length));
      node.append(el("li", {}, blocks([slice(part[from], item[0].length), ...rest], depth + 1)));
    }
    return [node, end];
  }

  function table(part, first) {
    const end = until(part, first + 2, (line) => line.text.includes("|"));
    const sides = cellsOf(part[first + 1]).map(({ text }) => (/:\s*$/.test(text) ? (/^\s*:/.test(text) ? "center" : "right") : undefined));
    const row = (line, tag) => el("tr", {}, cellsOf(line).map((cell, column) => el(tag, { class: sides[column] }, inline([cell]))));
    return [tableOf([row(part[first], "th"), ...part.slice(first + 2, end).map((line) => row(line, "td"))]), end];
  }

  // The block that starts at `first`, and the place of the line after it.
  function block(part, first, depth) {
    const line = part[first];
    let match, end;
    if (isBlank(line) || DEFINITION.test(line.text)) return [null, first + 1];
    if ((match = FENCE.exec(line.text))) {
      end = until(part, first + 1, ({ text }) => !(text.trim().startsWith(match[1]) && /^[`~]+$/.test(text.trim())));
      return [code(part.slice(first + 1, end)), end + 1];
    }
    if (line.at < 2 && line.text === "---" && /^[\w-]+:/.test(part[1]?.text) && (end = until(part, 1, ({ text }) => text !== "---")) < part.length) {
      return [code(part.slice(1, end)), end + 1];
    }
    if (INDENTED.test(line.text)) {
      end = until(part, first, ({ text }) => INDENTED.test(text));
      return [code(part.slice(first, end).map((inner) => outdent(inner, 4))), end];
    }
    if ((match = HEADING.exec(line.text))) {
      const closing = /[ \t]#+$/.exec(line.text.trimEnd());
      return [heading(match[1].length, inline([slice(line, match[0].length, closing?.index)])), first + 1];
    }
    if (RULE.test(line.text)) return [el("hr", {}), first + 1];
    if (QUOTE.test(line.text) && depth < DEEPEST) {
      end = until(part, first, (next) => QUOTE.test(next.text) || !(isBlank(next) || startsBlock(next)));
      const inner = part.slice(first, end).map((next) => slice(next, QUOTE.exec(next.text)?.[0].length ?? 0));
      return [el("blockquote", {}, blocks(inner, depth + 1)), end];
    }
    if (ITEM.test(line.text) && depth < DEEPEST) return list(part, first, depth);
    if (isTable(part, first)) return table(part, first);
    end = until(part, first + 1, (next, place) => !(isBlank(next) || startsBlock(next) || UNDERLINE.test(next.text) || isTable(part, place)));
    const words = inline(part.slice(first, end));
    return UNDERLINE.test(part[end]?.text ?? "") ? [heading(part[end].text.includes("=") ? 1 : 2, words), end + 1] : [el("p", {}, words), end];
  }

  function blocks(part, depth) {
    const nodes = [];
    for (let place = 0, node; place < part.length; nodes.push(node)) [node, place] = block(part, place, depth);
    return nodes;
  }

  return blocks(lines, 0);
}

// The page's own headings take the first two levels.
const heading = (level, words) => el(`h${Math.min(level + 2, 6)}`, {}, words);

function cellsOf(line) {
  const bars = [-1, ...[...line.text.matchAll(/(?<!\\)\|/g)].map((match) => match.index), line.text.length];
  const cells = bars.slice(1).map((bar, place) => slice(line, bars[place] + 1, bar));
  return cells.filter((cell, place) => !isBlank(cell) || (place > 0 && place < cells.length - 1));
}

// A long line of prose was wrapped by an editor. A short one was ended on purpose, as in plain text or verse.
function lettersOf(lines, prose) {
  const letters = [];
  for (const [place, whole] of lines.entries()) {
    const last = place === lines.length - 1;
    const words = prose ? slice(whole, whole.text.length - whole.text.trimStart().length, whole.text.trimEnd().length) : whole;
    const forced = prose && !last && words.text.endsWith("\\");
    for (let at = 0; at < words.text.length - forced; at += 1) letters.push({ at: words.at + at, char: words.text[at], style: 0 });
    const wrapped = prose && !forced && whole.text.length > 50 && !whole.text.endsWith("  ");
    if (!last) letters.push({ at: words.at + words.text.length, char: wrapped ? " " : "\n", style: 0 });
  }
  return letters;
}

const INLINE = new RegExp([
  /\\[!-/:-@[-`{-~]/, /`+/, /<https?:[^\s<>]+>/, /(?<!\w)https?:\/\/(?:[^\s<>()[\]*`]|\([^\s()]*\))*(?:[\w/=#-]|\([^\s()]*\))/,
  /<br ?\/?>/, /&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,6});/, /!?\[/, /\]/, /\*+|_+|~~/,
].map((part) => part.source).join("|"), "gi");
const DESTINATION = /\(\s*(?:<([^<>\n]{0,2000})>|((?:[^\s()]|\((?:[^\s()]|\([^\s()]{0,200}\)){0,200}\)){0,2000}))(?:\s+(?:"[^"]{0,300}"|'[^']{0,300}'))?\s*\)/y;

// Styles the letters, and drops those that are only markup.
function inlineLetters(letters, defined) {
  const text = letters.map((letter) => letter.char).join("");
  const each = (start, end, change) => letters.slice(start, end).forEach(change);
  const hide = (start, end) => each(start, end, (letter) => (letter.char = ""));
  const style = (start, end, name) => each(start, end, (letter) => (letter.style |= STYLES[name]));
  const point = (start, end, url) => each(start, end, (letter) => (letter.url = url));
  const brackets = [];
  const emphases = [];

  function closeLink(at) {
    const open = brackets.pop();
    if (!open) return at + 1;
    DESTINATION.lastIndex = at + 1;
    const direct = DESTINATION.exec(text);
    const named = /^\[([^\]]*)\]/.exec(text.slice(at + 1, at + 200));
    const name = (named?.[1] || text.slice(open.end, Math.min(at, open.end + 200))).toLowerCase();
    const url = direct ? (direct[1] ?? direct[2]) : defined.get(name);
    if (url === undefined) return at + 1;
    const end = at + 1 + (direct ?? named ?? [""])[0].length;
    hide(open.start, open.end);
    hide(at, end);
    if (text[open.start] === "!") style(open.end, at, "em");
    else point(open.end, at, url.replace(/\\([!-/:-@[-`{-~])/g, "$1"));
    return end;
  }

  function emphasise(start, end) {
    const [mark, before, after] = [text[start], text[start - 1] ?? " ", text[end] ?? " "];
    const apart = (char) => mark !== "_" || !/[\p{L}\p{N}]/u.test(char);
    for (let place; start < end && /\S/.test(before) && apart(after) && (place = emphases.findLastIndex((open) => open.mark === mark)) >= 0; ) {
      const open = emphases[place];
      const size = Math.min(2, end - start, open.end - open.start);
      style(open.end, start, mark === "~" ? "s" : size === 2 ? "strong" : "em");
      hide(open.end - size, open.end);
      hide(start, (start += size));
      open.end -= size;
      emphases.length = place + (open.end > open.start);
    }
    const product = /\d/.test(before) && /\d/.test(after);
    if (start < end && /\S/.test(after) && apart(before) && !product && emphases.length < DEEPEST) emphases.push({ mark, start, end });
  }

  INLINE.lastIndex = 0;
  for (let match; (match = INLINE.exec(text)); ) {
    const [token, start, end] = [match[0], match.index, INLINE.lastIndex];
    if (token[0] === "\\") hide(start, start + 1);
    else if (token[0] === "`") {
      const closing = new RegExp(`(?<!\`)${token}(?!\`)`).exec(text.slice(end, end + 2000));
      if (!closing) continue;
      hide(start, end);
      style(end, end + closing.index, "code");
      hide(end + closing.index, (INLINE.lastIndex = end + closing.index + token.length));
    } else if (/^<?http/i.test(token)) {
      point(start, end, token.replace(/^<|>$/g, ""));
      if (token[0] === "<") hide(start, start + 1), hide(end - 1, end);
    } else if (token[0] === "<" || token[0] === "&") {
      const char = token[0] === "<" ? "\n" : entity(token.slice(1, -1));
      if (char) hide(start, end), (letters[start].char = char);
    } else if (token.endsWith("[")) brackets.length < DEEPEST && brackets.push({ start, end });
    else if (token === "]") INLINE.lastIndex = closeLink(start);
    else emphasise(start, end);
  }
  return letters.filter((letter) => letter.char);
}

function entity(name) {
  const code = name[0] === "#" && Number(name.slice(1).replace(/^x/i, "0x"));
  return code >= 32 && code <= 0x10ffff ? String.fromCodePoint(code) : Object.hasOwn(ENTITIES, name) && ENTITIES[name];
}
