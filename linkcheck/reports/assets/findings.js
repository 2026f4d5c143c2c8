// The table of findings, by link or by referring page. It draws one page of rows at a time, and for print all of them.

const PAGE_SIZE = 50;
const LINK_COLUMNS = { worst: "Verdict", url: "Link", evidence: "Evidence", pages: "Found on" };
const PAGE_COLUMNS = { worst: "Findings", url: "Page" };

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

// A subclass has `draw(page)`, which finds the entries for `selection()` and hands them to `paint`.
class Findings {
  // `actionsOf(row)` returns a row's buttons, if it has any.
  constructor(root, meanings, actionsOf = () => null) {
    Object.assign(this, { root, meanings, actionsOf, page: 0, order: { sort: "worst", reverse: false }, folds: new Folds() });
    const restart = () => this.draw(0);
    this.search = el("input", { type: "search", placeholder: "Search links, evidence and pages", "aria-label": "Search", maxlength: 1000, oninput: restart });
    this.shown = el("select", { "aria-label": "Show", onchange: restart });
    this.reason = el("select", { "aria-label": "Cause", onchange: restart });
    this.grouping = el("select", { "aria-label": "Group", onchange: () => this.sortBy("worst", false) },
      el("option", { value: "cause" }, "By link"), el("option", { value: "page" }, "By referring page"));
    this.caption = el("p", { class: "quiet only-print" });
    this.pager = new Pager((step) => this.turn(step));
    this.table = el("table", { class: "findings" });
    const controls = el("div", { class: "row controls" }, this.search, this.shown, this.reason, this.grouping);
    root.append(card("Findings", controls, this.caption, this.pager.node, this.table));
    this.folds.allOpen = matchMedia("print").matches;
    printable = this;
  }

  // Offers the filters that make sense for these results.
  offer(overview) {
    const { matching, reasons } = (this.overview = overview);
    this.grouping.hidden = !overview.has_places;
    const hasChanges = Object.keys(CHANGES).some((key) => matching[key]);
    const isOffered = (key) => (key in CHANGES ? hasChanges : !["accepted", "flaky", ...WORTH_A_LOOK].includes(key) || matching[key]);
    setOptions(this.shown, Object.entries(SHOWN).filter(([key]) => isOffered(key)));
    setOptions(this.reason, [["", "Any cause"], ...reasons.filter((reason) => reason in this.meanings).map((reason) => [reason, this.meanings[reason]])]);
  }

  selection() {
    return { show: this.shown.value, reason: this.reason.value, search: this.search.value, by: this.grouping.value, ...this.order };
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

  sortBy(sort, reverse) {
    this.order = { sort, reverse };
    this.draw(0);
  }

  turn(step) {
    this.draw(this.page + step);
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
  }

  // `entriesFrom(first, most)` gives the entries. For print, it may give fewer than there are.
  paint(selection, page, { total, is_grouped: isGrouped, unread }, entriesFrom) {
    const byPage = selection.by === "page";
    const columns = Object.entries(byPage ? PAGE_COLUMNS : LINK_COLUMNS).slice(0, this.overview.has_places ? 4 : 3);
    const noun = byPage ? "page" : isGrouped ? "finding" : "link";
    const none = unread ? "None so far." : this.wordsForNone(selection, noun);
    this.page = this.pager.show(page, PAGE_SIZE, total, noun, none);
    const visible = this.folds.allOpen ? entriesFrom(0, total) : entriesFrom(this.page * PAGE_SIZE, PAGE_SIZE);
    const isApart = (entry) => !byPage && entry.row.accepted;
    const draw = (entry) => (byPage ? pageRow(entry, this.folds) : this.linkRow(entry));
    const apart = visible.filter(isApart);
    const divider = el("tr", {}, el("th", { scope: "rowgroup", colspan: columns.length }, "Accepted"));
    redraw(this.table,
      visible.length > 0 && el("thead", {}, el("tr", {}, columns.map(([sort, label]) => this.heading(label, sort, selection)))),
      el("tbody", {}, visible.filter((entry) => !isApart(entry)).map(draw)),
      apart.length > 0 && el("tbody", { class: "apart" }, selection.show !== "accepted" && divider, apart.map(draw)));
    const filters = [SHOWN[selection.show], this.meanings[selection.reason], selection.search && `matching “${selection.search}”`];
    const counts = [visible.length > apart.length && plural(visible.length - apart.length, noun), apart.length > 0 && `${number(apart.length)} accepted`];
    const cut = visible.length < total ? `, of ${number(total)} in all. The HTML report prints them all` : "";
    this.caption.textContent = visible.length ? `${filters.filter(Boolean).join(" · ")}: ${counts.filter(Boolean).join(", and ")}${cut}` : none;
  }

  wordsForNone({ show }, noun) {
    if (!this.overview.matching.all) return "There are no results to show.";
    return show === "problems" && !this.overview.open.problems ? "Nothing needs attention." : `No ${noun} matches.`;
  }

  // Chromium repeats a heading on each printed page, but not a button in it.
  heading(label, sort, selection) {
    const isSorted = selection.sort === sort;
    return el("th", { scope: "col", "aria-sort": isSorted && (selection.reverse ? "descending" : "ascending") },
      this.folds.allOpen ? label : el("button", { type: "button", onclick: () => this.sortBy(sort, this.order.sort === sort && !this.order.reverse) }, label));
  }

  linkRow({ row, likes, size, places: found }) {
    return el("tr", {},
      el("td", {}, standing(row), this.actionsOf(row)),
      el("td", {}, target(row), size > 1 && sameCause(likes, size - 1, this.folds, this.actionsOf)),
      el("td", {}, evidence(row), trail(row, this.meanings, this.folds)),
      this.overview.has_places && el("td", {}, places(row, found, this.folds)));
  }
}

function setOptions(select, options) {
  if ([...select.options].map((option) => option.value).join() === options.map(([value]) => value).join()) return;
  const chosen = select.value;
  redraw(select, options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)));
}
