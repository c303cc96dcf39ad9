// Elements and numbers. Users' text enters the page only as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter((child) => child != null && child !== false));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const small = (text, style) => html("small", { class: style }, text);
const breakable = (name) => name.split(/(?<=[,:/])/).flatMap((piece) => [piece, html("wbr", {})]);
const note = (text) => html("p", { class: "note" }, text);

function simpleTable(header, rows) {
  return html("table", {},
    html("thead", {}, html("tr", {}, header.map((text) => html("th", { scope: "col" }, text)))),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell))))));
}

const fixed = (value, digits = 3) => (value == null ? "n/a" : value.toFixed(digits));
const span = (cell, digits) => (cell.low == null ? "no interval" : `${fixed(cell.low, digits)} to ${fixed(cell.high, digits)}`);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Only all is 100%, and only none is 0%.
function percent(share) {
  return `${share > 0 && share < 1 ? Math.min(99, Math.max(1, Math.round(100 * share))) : 100 * share}%`;
}

function extent(values) {
  const known = values.filter((value) => value != null);
  return [Math.min(...known), Math.max(...known)];
}
const reach = (cells) => extent(cells.flatMap((cell) => [cell.low, cell.score, cell.high]));

// A stretch from `from` to `to` on a track that runs from `low` to `high`.
function bar(from, to, [low, high]) {
  const place = (value) => (100 * (value - low)) / (high - low || 1);
  const start = Math.min(place(from), 98);
  return html("span", { class: "bar", style: `--from:${start}%;--to:${Math.max(place(to), start + 2)}%` });
}
