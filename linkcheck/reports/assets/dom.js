"use strict";
// Building elements. Text is only ever set as text, since it comes from other people's sites.

const VERDICTS = ["broken", "unreachable", "blocked", "unknown", "ok", "skipped"];
const number = (value) => Math.round(value).toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const dayOf = (time) => time.slice(0, 10);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(3)) if (child != null && child !== false && child !== "") node.append(child);
  return node;
}

const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Replaces a node's children, and moves the keyboard focus to the new element that matches the focused one.
function redraw(node, ...children) {
  const focusable = () => [...node.querySelectorAll("a, button, summary, select, input")];
  const keyOf = (each) => `${each.tagName} ${each.dataset.key ?? each.getAttribute("href") ?? each.ariaLabel ?? each.textContent}`;
  const namesakes = (key) => focusable().filter((each) => keyOf(each) === key);
  const focused = node !== document.activeElement && node.contains(document.activeElement) && document.activeElement;
  const rank = focused && namesakes(keyOf(focused)).indexOf(focused);
  node.replaceChildren();
  fill(node, {}, children);
  if (focused) (namesakes(keyOf(focused))[rank] ?? focusable()[0])?.focus({ preventScroll: true });
}

// Marks the days in a text, so that no line breaks at their hyphens.
const dated = (text) => text.split(/(\d{4}-\d\d-\d\d)/).map((part, n) => (n % 2 ? el("time", {}, part) : part));
const badge = (verdict) => el("span", { class: `badge ${verdict}` }, verdict);
const card = (title, ...children) => el("section", { class: "card" }, el("h2", {}, title), children);

function link(url) {
  if (!/^https?:\/\//i.test(url) || url.includes("***@")) return el("span", { class: "url" }, url);
  return el("a", { class: "url", href: url, target: "_blank", rel: "noopener noreferrer" }, url);
}

function meter(share, verdict) {
  const bar = el("span", { class: `fill ${verdict}` });
  bar.style.width = `${100 * share}%`;
  return el("span", { class: "meter", "aria-hidden": "true" }, bar);
}

// A count with Previous and Next buttons. They use aria-disabled, since a disabled button would lose the focus.
class Pager {
  constructor(turn) {
    const button = (label, step) =>
      el("button", { type: "button", onclick: (event) => event.currentTarget.ariaDisabled !== "true" && turn(step) }, label);
    [this.count, this.back, this.next] = [el("p", { class: "quiet", role: "status" }), button("Previous", -1), button("Next", 1)];
    this.node = el("div", { class: "row pager" }, this.count, this.back, this.next);
  }

  // Shows the existing page nearest to `wanted`, and returns its number.
  show(wanted, size, total, noun, none = `No ${noun} matches.`) {
    const last = Math.max(Math.ceil(total / size) - 1, 0);
    const page = Math.min(Math.max(wanted, 0), last);
    const text = total ? `${number(page * size + 1)}–${number(Math.min((page + 1) * size, total))} of ${plural(total, noun)}` : none;
    if (this.count.textContent !== text) this.count.textContent = text;
    [this.back.ariaDisabled, this.next.ariaDisabled] = [String(page === 0), String(page === last)];
    this.back.hidden = this.next.hidden = last === 0;
    return page;
  }
}

// A bar chart over time. Each bar has a `value`, the `part` of it that failed, and a `title`.
// An `isClean` bar is visible even at 0, and an `isUnknown` bar is a full-height grey column.
function barChart(bars, { label, from, to }) {
  const most = Math.max(1, ...bars.map((bar) => bar.value));
  const slots = Math.max(bars.length, 12);
  const rect = (n, value, kind) =>
    svg("rect", { class: kind, x: n + 0.12, width: 0.76, y: 100 - (100 * value) / most, height: (100 * value) / most });
  const drawn = bars.map((bar, n) =>
    svg("g", {}, svg("title", {}, bar.title), rect(n, bar.isUnknown ? most : Math.max(bar.value, bar.isClean ? most / 25 : 0), bar.isUnknown ? "unread" : bar.isClean ? "clean" : "all"), rect(n, bar.part, "failing")),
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
