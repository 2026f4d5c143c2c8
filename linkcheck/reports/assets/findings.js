// The searchable table of findings, by target or by referring page. It draws one page of rows at a time.

const PAGE_SIZE = 50;
const SHOWN = {
  problems: ["Needs attention", (row) => !["ok", "skipped", "removed"].includes(row.verdict)],
  failing: ["Broken or unreachable", isFailing],
  ...Object.fromEntries(VERDICTS.map((verdict) => [verdict, [`Only ${verdict}`, (row) => row.verdict === verdict]])),
  warnings: ["With warnings", (row) => row.warnings?.length],
  ...Object.fromEntries(Object.entries(CHANGES).map(([kind, label]) => [kind, [`Change: ${label}`, (row) => row.change === kind]])),
  all: ["Everything", () => true],
};
const LINK_COLUMNS = [
  ["Verdict", (row) => VERDICTS.indexOf(row.verdict)],
  ["Link", (row) => row.url],
  ["Evidence", (row) => row.reason],
  ["Found on", (row) => -(row.referrer_count ?? 0)],
];
const PAGE_COLUMNS = [
  ["Findings", (page) => -page.links.length],
  ["Page", (page) => page.url],
];

const removedRow = (url) => ({ url, verdict: "removed", reason: "removed", detail: "The link is no longer there.", change: "fixed" });

class Findings {
  constructor(root, meanings) {
    Object.assign(this, { root, meanings, rows: [], page: 0, sort: { column: 0, direction: 1 } });
    const restart = () => this.draw(0);
    this.search = el("input", { type: "search", placeholder: "Search links, evidence and pages", "aria-label": "Search", oninput: restart });
    this.shown = el("select", { "aria-label": "Show", onchange: restart });
    this.reason = el("select", { "aria-label": "Cause", onchange: restart });
    this.grouping = el("select", { "aria-label": "Group", onchange: () => this.sortBy(0, 1) },
      el("option", { value: "link" }, "By link"), el("option", { value: "page" }, "By referring page"));
    this.count = el("p", { class: "quiet", role: "status" });
    this.table = el("table", { class: "findings" });
    this.back = el("button", { type: "button", onclick: () => this.draw(this.page - 1) }, "Previous");
    this.next = el("button", { type: "button", onclick: () => this.draw(this.page + 1) }, "Next");
    const controls = el("div", { class: "row controls" }, this.search, this.shown, this.reason, this.grouping);
    root.append(card("Findings", controls, this.table, el("div", { class: "row pager" }, this.count, this.back, this.next)));
  }

  setRows(rows) {
    this.rows = rows;
    this.hasPlaces = rows.some((row) => row.referrer_count);
    this.grouping.hidden = !this.hasPlaces;
    const hasChanges = rows.some((row) => row.change);
    setOptions(this.shown, Object.entries(SHOWN).filter(([key]) => hasChanges || !(key in CHANGES)).map(([key, [label]]) => [key, label]));
    const reasons = [...new Set(rows.map((row) => row.reason))].filter((reason) => reason in this.meanings).sort();
    setOptions(this.reason, [["", "Any cause"], ...reasons.map((reason) => [reason, this.meanings[reason]])]);
    this.draw(this.page);
  }

  show({ show = "all", reason = "", search = "" }) {
    [this.shown.value, this.reason.value, this.search.value] = [show, reason, search];
    this.draw(0);
    this.root.scrollIntoView();
    this.shown.focus({ preventScroll: true });
  }

  sortBy(column, direction) {
    this.sort = { column, direction };
    this.draw(0);
  }

  matching() {
    const keeps = SHOWN[this.shown.value]?.[1] ?? (() => false);
    const [reason, words] = [this.reason.value, this.search.value.toLowerCase().split(/\s+/).filter(Boolean)];
    return this.rows.filter((row) => {
      if (!keeps(row) || (reason && row.reason !== reason)) return false;
      if (!words.length) return true;
      row.haystack ??= [row.url, row.detail, row.reason, row.final_url, ...(row.referrers ?? []).map((place) => `${place.url} ${place.text}`)]
        .join(" ").toLowerCase();
      return words.every((word) => row.haystack.includes(word));
    });
  }

  draw(page) {
    const byPage = this.grouping.value === "page";
    const columns = byPage ? PAGE_COLUMNS : LINK_COLUMNS.slice(0, this.hasPlaces ? 4 : 3);
    const keyOf = columns[this.sort.column][1];
    const entries = (byPage ? groupByPage(this.matching()) : this.matching()).map((entry) => [keyOf(entry), entry]);
    entries.sort(([one], [other]) => this.sort.direction * (one < other ? -1 : one > other ? 1 : 0));
    const last = Math.max(Math.ceil(entries.length / PAGE_SIZE) - 1, 0);
    this.page = Math.min(Math.max(page, 0), last);
    const start = this.page * PAGE_SIZE;
    const drawn = entries.slice(start, start + PAGE_SIZE).map(([, entry]) => (byPage ? pageRow(entry) : this.linkRow(entry)));
    const hadFocus = this.table.tHead?.contains(document.activeElement);
    redraw(this.table, el("thead", {}, el("tr", {}, columns.map(([label], n) => this.heading(label, n)))), el("tbody", {}, drawn));
    if (hadFocus) this.table.querySelector("[aria-sort] button").focus();
    this.count.textContent = entries.length
      ? `${number(start + 1)}–${number(start + drawn.length)} of ${plural(entries.length, byPage ? "page" : "link")}`
      : "No link matches.";
    [this.back.disabled, this.next.disabled] = [this.page === 0, this.page === last];
  }

  heading(label, column) {
    const direction = this.sort.column === column ? this.sort.direction : 0;
    return el("th", { scope: "col", "aria-sort": direction ? (direction > 0 ? "ascending" : "descending") : null },
      el("button", { type: "button", onclick: () => this.sortBy(column, -direction || 1) }, label));
  }

  linkRow(row) {
    const change = row.change === "still_broken" ? `since ${row.since?.slice(0, 10)}` : CHANGES[row.change];
    return el("tr", {},
      el("td", {}, badge(row.verdict), change && el("small", {}, change)),
      el("td", {}, link(row.url)),
      el("td", {}, evidence(row)),
      this.hasPlaces && el("td", {}, places(row)));
  }
}

function setOptions(select, options) {
  if (select.length === options.length) return;
  const chosen = select.value;
  redraw(select, options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)));
}

function evidence(row) {
  const hop = ({ url, status_code }) => el("li", {}, link(url), ` (${status_code})`);
  return [
    el("div", {}, row.detail),
    (row.warnings ?? []).map((warning) => el("div", { class: "warning" }, warning.detail)),
    row.suggestion && el("div", { class: "suggestion" }, "Suggested fix: ", link(row.suggestion)),
    row.redirects?.length > 0 &&
      lazyDetails(plural(row.redirects.length, "redirect"), () => el("ol", {}, row.redirects.map(hop), el("li", {}, link(row.final_url ?? row.url)))),
  ];
}

function describe(place) {
  return [place.line && `line ${place.line}`, place.element && `<${place.element}>`, place.text && `“${place.text}”`].filter(Boolean).join(" · ");
}

function places({ referrers = [], referrer_count: count }) {
  const entry = (place) => [link(place.url), el("small", {}, describe(place))];
  if (count === 1) return entry(referrers[0]);
  const more = count - referrers.length;
  const list = () => el("ul", {}, referrers.map((place) => el("li", {}, entry(place))), more > 0 && el("li", {}, `and ${number(more)} more`));
  return count ? lazyDetails(plural(count, "page"), list) : null;
}

// A link may stand on thousands of pages, so a list is built only when it is opened.
function lazyDetails(summary, build) {
  const details = el("details", {}, el("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(build()), { once: true });
  return details;
}

function groupByPage(rows) {
  const pages = new Map();
  for (const row of rows) {
    for (const place of row.referrers ?? []) {
      if (!pages.has(place.url)) pages.set(place.url, { url: place.url, links: [] });
      pages.get(place.url).links.push([row, place]);
    }
  }
  return [...pages.values()];
}

function pageRow({ url, links }) {
  const entry = ([row, place]) => el("li", {}, badge(row.verdict), " ", link(row.url), el("small", {}, `${describe(place)} · ${row.detail}`));
  const list = () => el("ul", {}, links.map(entry));
  return el("tr", {}, el("td", {}, number(links.length)), el("td", {}, link(url), links.length > 8 ? lazyDetails("Show them", list) : list()));
}
