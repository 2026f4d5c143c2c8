// Draws one row of the findings. `folds` tracks which of its collapsible lists are open.

// Remembers what was opened, so that it stays open when the table is drawn again.
class Folds {
  opened = new Set();
  allOpen = false;

  // A link may occur on thousands of pages, so a list is built only when it is opened.
  details(key, summary, build) {
    const isOpen = this.allOpen || this.opened.has(key);
    const details = el("details", { open: isOpen }, el("summary", { "data-key": key }, summary), isOpen && build());
    if (this.allOpen) return details;
    details.addEventListener("toggle", () => {
      this.opened[details.open ? "add" : "delete"](key);
      if (details.open && details.children.length === 1) details.append(build());
    });
    return details;
  }

  // On paper a long list is cut, or one link in a footer would fill sheet after sheet. The server cuts it at `items`.
  list(items, size, entry) {
    const kept = this.allOpen ? items.slice(0, MOST_PRINTED) : items;
    return el("ul", {}, kept.map((item) => el("li", {}, entry(item))), leftOut(size - kept.length, this));
  }
}

const leftOut = (count, folds) =>
  count > 0 && el("li", { class: "quiet" }, `and ${number(count)} more, ${folds.allOpen ? "not printed" : "which a search or the HTML report shows"}`);

const FEW_LINKS = 8;
const MOST_PRINTED = 8;

// With a `place`, the change on that page alone.
function changeOf(row, place) {
  if (row.new_pages && !place) return `newly broken on ${plural(row.new_pages, "page")}`;
  const isOld = row.new_pages ? !place.is_new : row.change === "still";
  return isOld && row.failing_since ? `since ${dayOf(row.failing_since)}` : CHANGES[row.change]?.label;
}

const lastWorked = (row) => row.last_ok && row.verdict !== "ok" && `last worked ${dayOf(row.last_ok)}`;
const aside = (...texts) => texts.some(Boolean) && el("small", {}, dated(texts.filter(Boolean).join(" · ")));
const standing = (row) => [badge(row.verdict), aside(changeOf(row)), aside(lastWorked(row))];

function acceptance({ accepted, accepted_until }) {
  const [until, note] = [accepted_until ? ` until ${accepted_until}` : "", accepted === "accepted" ? "" : `: ${accepted}`];
  return accepted && el("small", { class: "acceptance" }, dated(`Accepted${until}`), note);
}

function evidence(row) {
  return [
    el("div", {}, row.detail),
    (row.warnings ?? []).map((warning) => el("div", { class: "warning" }, warning.detail)),
    row.suggestion && el("div", { class: "suggestion" }, "Suggested fix: ", link(row.suggestion)),
    acceptance(row),
  ];
}

// The link's redirects and its earlier checks.
function trail(row, meanings, folds) {
  const hop = ({ url, status_code }) => el("li", {}, link(url), ` (${status_code})`);
  const hops = () => el("ol", {}, row.redirects.map(hop), el("li", {}, link(row.final_url ?? row.url)));
  return [
    row.redirects?.length > 0 && folds.details(`redirects ${row.url}`, plural(row.redirects.length, "redirect"), hops),
    timeline(row.history, meanings, (summary, build) => folds.details(`history ${row.url}`, summary, build)),
  ];
}

function target(row) {
  const facts = [row.title && `“${row.title}”`, row.noindex && "noindex", row.canonical && row.canonical !== (row.final_url ?? row.url) && `canonical: ${row.canonical}`];
  return [link(row.url), aside(...facts)];
}

function sameCause(rows, count, folds, actionsOf) {
  const entry = (row) => [link(row.url), el("small", {}, "on ", link(row.referrers[0].url)), aside(changeOf(row)), acceptance(row), actionsOf(row)];
  const summary = `And ${number(count)} more with the same cause: ${rows[0].group}`;
  return folds.details(`group ${rows[0].reason} ${rows[0].group}`, summary, () => folds.list(rows, count, entry));
}

const isInPagedDocument = (place) => /^(page|slide) /.test(place.element);
const depthOf = (place) => (isInPagedDocument(place) ? parseInt(place.element.split(" ")[1]) : place.line) || 0;

function describe(place) {
  const where = isInPagedDocument(place) ? [place.element] : [place.line && `line ${place.line}`, place.element && `<${place.element}>`];
  return [...where, place.text && `“${place.text}”`].filter(Boolean).join(" · ");
}

function places(row, { shown, count: found, pages, is_narrowed: isNarrowed }, folds) {
  const count = row.referrer_count ?? 0;
  if (!found) return null;
  const entry = (place) => [link(place.url), place.is_new && [" ", el("span", { class: "badge newly_broken" }, "new")], el("small", {}, describe(place))];
  if (count === 1 && found === 1) return entry(shown[0]);
  const rest = !isNarrowed && count > pages && el("li", { class: "quiet" }, `and ${number(count - pages)} more, which need no change`);
  const summary = isNarrowed ? `${number(pages)} of ${plural(count, "page")}` : plural(count, "page");
  const list = () => fill(folds.list(shown, found, entry), {}, [rest]);
  return folds.details(`places ${row.url}`, found > pages ? `${summary}, ${number(found)} places` : summary, list);
}

function pageRow({ url, links, size, findings, accepted }, folds) {
  const entry = ([row, place]) =>
    el("li", { class: row.accepted && "apart" }, badge(row.verdict), " ", link(row.url),
      aside(describe(place), changeOf(row, place), lastWorked(row)), evidence(row));
  const inReadingOrder = ([, one], [, other]) => depthOf(one) - depthOf(other) || (one.column ?? 0) - (other.column ?? 0);
  const list = () => el("ul", {}, links.sort(inReadingOrder).map(entry), leftOut(size - links.length, folds));
  const others = size - findings - accepted;
  return el("tr", {},
    el("td", {}, plural(findings, "finding"),
      accepted > 0 && el("small", {}, `${number(accepted)} accepted`), others > 0 && el("small", {}, plural(others, "other link"))),
    el("td", {}, url ? link(url) : "On no page", links.length > FEW_LINKS ? folds.details(`page ${url}`, "Show them", list) : list()));
}
