"use strict";
// Labels and small elements. Every string from a result enters the page as a text node, never as markup.

const GIVEN = JSON.parse(document.getElementById("data").textContent);
const SIGNS = { contradicted: "✗", unverifiable: "?", unchecked: "–", verified: "✓" };
const PROBLEMS_FIRST = Object.keys(SIGNS);

function useLanguage(tag) {
  const code = String(tag).split("-")[0];
  document.documentElement.lang = Object.hasOwn(GIVEN.wording, code) ? code : "en";
}

const wording = () => GIVEN.wording[document.documentElement.lang];
const filled = (template, values) => template.replace(/\{(\w+)\}/g, (_, key) => values[key]);
const label = (name, values = {}) => filled(wording().report[name], values);
// A sentence of the result's summary, without its full stop.
const asHeadline = (name, values = {}) => filled(wording().phrases[name], values).replace(/\.$/, "");
const labelled = (name, text = "") => label("labelled", { label: name, text });
const number = (value, options) => value.toLocaleString(document.documentElement.lang, options);
// Results may gain values, so one with no label is shown as it is.
const labelOf = (field, value) => wording().report[`${field}_${value.replace(/[ -]/g, "_")}`] ?? value.replaceAll("_", " ");

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const section = (title, ...children) => el("section", {}, el("h2", {}, title), children);
// Paper cannot scroll, so the style sheet shrinks a printed table by its number of columns.
const tableOf = (rows) => el("div", { class: "table", style: `--columns: ${rows[0]?.cells.length || 1}` }, el("table", {}, rows));
const signed = (verdict, text) => el("span", { class: `tone ${verdict}` }, `${SIGNS[verdict]} ${text}`);
const isWebAddress = (url) => /^https?:\/\/\S+$/i.test(url ?? "");

function link(url, content, host) {
  if (!isWebAddress(url)) return el("span", {}, content);
  const onclick = (event) => host.openLink && (event.preventDefault(), host.openLink(url));
  return el("a", { href: url, target: "_blank", rel: "noopener noreferrer", onclick }, content);
}

function copyButton(name, text) {
  const button = el("button", { class: "action", "aria-live": "polite" }, name);
  button.onclick = () => {
    // A host's sandbox refuses navigator.clipboard, but allows the copy command after a click.
    const fill = (event) => (event.clipboardData.setData("text/plain", text()), event.preventDefault());
    document.addEventListener("copy", fill);
    button.textContent = label(document.execCommand("copy") ? "copied" : "not_copied");
    document.removeEventListener("copy", fill);
    setTimeout(() => (button.textContent = name), 2000);
  };
  return button;
}

// Spans count code points, while JavaScript strings count UTF-16 units.
function spanConverter(text) {
  const offsets = [0];
  for (const point of text) offsets.push(offsets.at(-1) + point.length);
  return (span) => span.map((place) => offsets[Math.min(place, offsets.length - 1)]);
}
