// The table of findings, by link or by referring page. It draws one page of rows at a time, and for print all of them.

const PAGE_SIZE = 50;
const LINK_COLUMNS = [
  ["Verdict", (row) => VERDICTS.indexOf(row.verdict)],
  ["Link", (row) => row.url],
  ["Evidence", (row) => row.detail.toLowerCase()],
  ["Found on", (row) => -(row.referrer_count ?? 0)],
];
const PAGE_COLUMNS = [
  ["Findings", (page) => -page.findings],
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

  // `newPages` has, by URL, the pages that a link has spread to since it was last found broken.
  setRows(rows, newPages = {}) {
    this.rows = rows;
    for (const row of rows) if (Object.hasOwn(newPages, row.url)) row.newPages = new Set(newPages[row.url]);
    this.hasPlaces = rows.some((row) => row.referrer_count);
    this.grouping.hidden = !this.hasPlaces;
    const hasChanges = rows.some((row) => row.change);
    const isOffered = (key) => (key in CHANGES ? hasChanges : !["accepted", "flaky", ...WORTH_A_LOOK].includes(key) || rows.some(SHOWN[key][1]));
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

  // Paper has no filter to switch to, so in print the accepted rows always follow the open ones.
  matching(search) {
    const [keeps, reason] = [SHOWN[this.shown.value]?.[1] ?? (() => false), this.reason.value];
    const rows = this.rows.filter((row) => keeps(row) && (!reason || row.reason === reason) && search.finds(row));
    const showsAccepted = this.folds.allOpen || SHOWN_WITH_ACCEPTED.includes(this.shown.value);
    return [rows.filter((row) => !row.accepted), rows.filter((row) => row.accepted && showsAccepted)];
  }

  sorted(entries, keyOf) {
    const keyed = entries.map((entry) => [keyOf(entry), entry]);
    return keyed.sort(([one], [other]) => this.sort.direction * (one < other ? -1 : one > other ? 1 : 0)).map(([, entry]) => entry);
  }

  draw(page) {
    const [byPage, search] = [this.grouping.value === "page", new Search(this.search.value)];
    const [open, accepted] = this.matching(search);
    const columns = byPage ? PAGE_COLUMNS : LINK_COLUMNS.slice(0, this.hasPlaces ? 4 : 3);
    const keyOf = columns[this.sort.column][1];
    const entries = byPage
      ? this.sorted(groupByPage([...open, ...accepted], search), keyOf)
      : [open, accepted].flatMap((rows) => this.sorted(groupByCause(rows), ([row]) => keyOf(row)));
    const noun = byPage ? "page" : entries.length < open.length + accepted.length ? "finding" : "link";
    const none = this.wordsForNone(noun);
    this.page = this.pager.show(page, PAGE_SIZE, entries.length, noun, none);
    const visible = this.folds.allOpen ? entries : entries.slice(this.page * PAGE_SIZE, (this.page + 1) * PAGE_SIZE);
    const isApart = (entry) => !byPage && entry[0].accepted;
    const draw = (entry) => (byPage ? pageRow(entry, this.folds) : this.linkRow(entry, search));
    const apart = visible.filter(isApart);
    const divider = el("tr", {}, el("th", { scope: "rowgroup", colspan: columns.length }, "Accepted"));
    redraw(this.table,
      visible.length > 0 && el("thead", {}, el("tr", {}, columns.map(([label], n) => this.heading(label, n)))),
      el("tbody", {}, visible.filter((entry) => !isApart(entry)).map(draw)),
      apart.length > 0 && el("tbody", { class: "apart" }, this.shown.value !== "accepted" && divider, apart.map(draw)));
    const filters = [SHOWN[this.shown.value]?.[0], this.meanings[this.reason.value], this.search.value && `matching “${this.search.value}”`];
    const counts = [visible.length > apart.length && plural(visible.length - apart.length, noun), apart.length > 0 && `${number(apart.length)} accepted`];
    this.caption.textContent = visible.length ? `${filters.filter(Boolean).join(" · ")}: ${counts.filter(Boolean).join(", and ")}` : none;
  }

  wordsForNone(noun) {
    if (!this.rows.length) return "There are no results to show.";
    return this.shown.value === "problems" && !this.rows.some(needsAttention) ? "Nothing needs attention." : `No ${noun} matches.`;
  }

  // Chromium repeats a heading on each printed page, but not a button in it.
  heading(label, column) {
    const direction = this.sort.column === column ? this.sort.direction : 0;
    return el("th", { scope: "col", "aria-sort": direction ? (direction > 0 ? "ascending" : "descending") : null },
      this.folds.allOpen ? label : el("button", { type: "button", onclick: () => this.sortBy(column, -direction || 1) }, label));
  }

  linkRow([row, ...likes], search) {
    return el("tr", {},
      el("td", {}, standing(row), this.actionsOf(row)),
      el("td", {}, target(row), likes.length > 0 && sameCause(likes, this.folds, this.actionsOf)),
      el("td", {}, evidence(row), trail(row, this.meanings, this.folds)),
      this.hasPlaces && el("td", {}, places(row, search, this.folds)));
  }
}

function setOptions(select, options) {
  if ([...select.options].map((option) => option.value).join() === options.map(([value]) => value).join()) return;
  const chosen = select.value;
  redraw(select, options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)));
}
