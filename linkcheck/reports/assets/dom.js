"use strict";
// Building elements. Text is only ever set as text, since it comes from other people's sites.

const VERDICTS = ["broken", "unreachable", "blocked", "unknown", "ok", "skipped"];
const number = (value) => Math.round(value).toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const isFailing = (row) => row.verdict === "broken" || row.verdict === "unreachable";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(3).filter((child) => child != null && child !== false && child !== ""));
  return node;
}

const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const redraw = (node, ...children) => {
  node.replaceChildren();
  fill(node, {}, children);
};

const badge = (verdict) => el("span", { class: `badge ${verdict}` }, verdict);
const card = (title, ...children) => el("section", { class: "card" }, el("h2", {}, title), children);

function link(url) {
  if (!/^https?:\/\//i.test(url) || url.includes(":***@")) return el("span", { class: "url" }, url);
  return el("a", { class: "url", href: url, target: "_blank", rel: "noopener noreferrer" }, url);
}

function meter(share, verdict) {
  const bar = el("span", { class: `fill ${verdict}` });
  bar.style.width = `${100 * share}%`;
  return el("span", { class: "meter", "aria-hidden": "true" }, bar);
}

// Bars over time. Each has a `value`, a `part` of it that failed, and a `title`.
function barChart(bars, { label, from, to }) {
  const most = Math.max(1, ...bars.map((bar) => bar.value));
  const slots = Math.max(bars.length, 12);
  const rect = (n, value, kind) =>
    svg("rect", { class: kind, x: n + 0.12, width: 0.76, y: 100 - (100 * value) / most, height: (100 * value) / most });
  const drawn = bars.map((bar, n) =>
    svg("g", {}, svg("title", {}, bar.title), rect(n, bar.value, "all"), rect(n, bar.part, "failing")),
  );
  const axis = el("div", { class: "axis" }, el("span", {}, from), bars.length > 3 && el("span", {}, to));
  axis.style.width = `${Math.max((100 * bars.length) / slots, 45)}%`;
  return el(
    "figure",
    { class: "chart" },
    el("div", { class: "axis" }, number(most)),
    svg("svg", { viewBox: `0 0 ${slots} 100`, preserveAspectRatio: "none", role: "img", "aria-label": label }, drawn),
    axis,
  );
}
