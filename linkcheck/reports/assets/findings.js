// The table of findings, by link or by referring page. It draws one page of rows at a time, and for print all of them.

const PAGE_SIZE = 50;
const LINK_COLUMNS = [
  ["Verdict", (row) => VERDICTS.indexOf(row.verdict)],
  ["Link", (row) => row.url],
  ["Evidence", (row) => row.detail.toLowerCase()],
  ["Found on", (row) => -(row.referrer_count ?? 0)],
];
const PAGE_COLUMNS = [
  ["Findings", (page) => -page.links.length],
  ["Page", (page) => page.url],
];

let printable = null; // the Findings table that is on the screen
let hasPrintDialog = false; // while the dialog is open, Chromium switches between screen and print several times
const followPrinting = () => printable?.setPrinting(hasPrintDialog || matchMedia("print").matches);
for (const name of ["beforeprint", "afterprint"]) {
  window.addEventListener(name, () => {
    hasPrintDialog = name === "beforeprint";
    followPrinting();
  });
}
matchMedia("print").addEventListener("change", followPrinting);

class Findings {
  // `actionsOf(row)` returns a row's buttons, if it has any.
  constructor(root, meanings, actionsOf = () => null) {
    Object.assign(this, { root, meanings, actionsOf, rows: [], page: 0, sort: { column: 0, direction: 1 }, folds: new Folds() });
    const restart = () => this.draw(0);
    this.search = el("input", { type: "search", placeholder: "Search links, evidence and pages", "aria-label": "Search", oninput: restart });
    this.shown = el("select", { "aria-label": "Show", onchange: restart });
    this.reason = el("select", { "aria-label": "Cause", onchange: restart });
    this.grouping = el("select", { "aria-label": "Group", onchange: () => this.sortBy(0, 1) },
      el("option", { value: "link" }, "By link"), el("option", { value: "page" }, "By referring page"));
    this.caption = el("p", { class: "quiet only-print" });
    this.pager = new Pager((step) => this.turn(step));
    this.table = el("table", { class: "findings" });
    const controls = el("div", { class: "row controls" }, this.search, this.shown, this.reason, this.grouping);
    root.append(card("Findings", controls, this.caption, this.pager.node, this.table));
    this.folds.allOpen = matchMedia("print").matches;
    printable = this;
  }

  setRows(rows) {
    this.rows = rows;
    this.hasPlaces = rows.some((row) => row.referrer_count);
    this.grouping.hidden = !this.hasPlaces;
    const [hasChanges, hasAccepted] = [rows.some((row) => row.change), rows.some((row) => row.accepted)];
    const isOffered = (key) => (key in CHANGES ? hasChanges : key !== "accepted" || hasAccepted);
    setOptions(this.shown, Object.entries(SHOWN).filter(([key]) => isOffered(key)).map(([key, [label]]) => [key, label]));
    const reasons = [...new Set(rows.map((row) => row.reason))].filter((reason) => reason in this.meanings).sort();
    setOptions(this.reason, [["", "Any cause"], ...reasons.map((reason) => [reason, this.meanings[reason]])]);
    this.draw(this.page);
  }

  setPrinting(isPrinting) {
    if (this.folds.allOpen === isPrinting) return;
    this.folds.allOpen = isPrinting;
    this.draw(this.page);
  }

  show({ show = "all", reason = "", search = "" }) {
    [this.shown.value, this.reason.value, this.search.value] = [show, reason, search];
    if (!this.shown.value) this.shown.value = "problems";
    this.draw(0);
    this.root.scrollIntoView();
    this.shown.focus({ preventScroll: true });
  }

  sortBy(column, direction) {
    this.sort = { column, direction };
    this.draw(0);
  }

  turn(step) {
    this.draw(this.page + step);
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  draw(page) {
    const [byPage, search] = [this.grouping.value === "page", new Search(this.search.value)];
    const [keeps, reason] = [SHOWN[this.shown.value]?.[1] ?? (() => false), this.reason.value];
    const matching = this.rows.filter((row) => keeps(row) && (!reason || row.reason === reason) && search.finds(row));
    const columns = byPage ? PAGE_COLUMNS : LINK_COLUMNS.slice(0, this.hasPlaces ? 4 : 3);
    const keyOf = columns[this.sort.column][1];
    const entries = (byPage ? groupByPage(matching, search) : groupByCause(matching)).map((entry) => [keyOf(byPage ? entry : entry[0]), entry]);
    entries.sort(([one], [other]) => this.sort.direction * (one < other ? -1 : one > other ? 1 : 0));
    const noun = byPage ? "page" : entries.length < matching.length ? "finding" : "link";
    this.page = this.pager.show(page, PAGE_SIZE, entries.length, noun);
    const visible = this.folds.allOpen ? entries : entries.slice(this.page * PAGE_SIZE, (this.page + 1) * PAGE_SIZE);
    const drawn = visible.map(([, entry]) => (byPage ? pageRow(entry, this.folds) : this.linkRow(entry, search)));
    redraw(this.table, el("thead", {}, el("tr", {}, columns.map(([label], n) => this.heading(label, n)))), el("tbody", {}, drawn));
    const filters = [SHOWN[this.shown.value]?.[0], this.meanings[reason], this.search.value && `matching “${this.search.value}”`];
    this.caption.textContent = `${filters.filter(Boolean).join(" · ")}: ${plural(entries.length, noun)}`;
  }

  heading(label, column) {
    const direction = this.sort.column === column ? this.sort.direction : 0;
    return el("th", { scope: "col", "aria-sort": direction ? (direction > 0 ? "ascending" : "descending") : null },
      el("button", { type: "button", onclick: () => this.sortBy(column, -direction || 1) }, label));
  }

  linkRow([row, ...likes], search) {
    return el("tr", {},
      el("td", {}, standing(row), this.actionsOf(row)),
      el("td", {}, target(row), likes.length > 0 && sameCause(likes, this.folds, this.actionsOf)),
      el("td", {}, evidence(row, this.folds)),
      this.hasPlaces && el("td", {}, places(row, search, this.folds)));
  }
}

function setOptions(select, options) {
  if ([...select.options].map((option) => option.value).join() === options.map(([value]) => value).join()) return;
  const chosen = select.value;
  redraw(select, options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)));
}
