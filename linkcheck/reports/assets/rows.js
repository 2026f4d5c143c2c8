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

  // On paper a long list is cut, or one link in a footer would fill sheet after sheet.
  list(items, entry) {
    const kept = this.allOpen ? items.slice(0, MOST_PRINTED) : items;
    const more = items.length - kept.length;
    return el("ul", {}, kept.map((item) => el("li", {}, entry(item))), more > 0 && el("li", { class: "quiet" }, `and ${number(more)} more, not printed`));
  }
}

const FEW_LINKS = 8;
const MOST_PRINTED = 8;

const removedRow = (url) => ({ url, verdict: "removed", reason: "removed", detail: "The link is no longer there.", change: "fixed" });

const isNewOn = (row, place) => row.newPages?.has(place.url) ?? false;

// With a `place`, the change on that page alone.
function changeOf(row, place) {
  if (row.newPages && !place) return `newly broken on ${plural(row.newPages.size, "page")}`;
  const isOld = row.newPages ? !isNewOn(row, place) : row.change === "still";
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

function sameCause(rows, folds, actionsOf) {
  const entry = (row) => [link(row.url), el("small", {}, "on ", link(row.referrers[0].url)), aside(changeOf(row)), acceptance(row), actionsOf(row)];
  const summary = `And ${number(rows.length)} more with the same cause: ${rows[0].group}`;
  return folds.details(`group ${rows[0].reason} ${rows[0].group}`, summary, () => folds.list(rows, entry));
}

const isInPagedDocument = (place) => /^(page|slide) /.test(place.element);
const depthOf = (place) => (isInPagedDocument(place) ? parseInt(place.element.split(" ")[1]) : place.line) || 0;

function describe(place) {
  const where = isInPagedDocument(place) ? [place.element] : [place.line && `line ${place.line}`, place.element && `<${place.element}>`];
  return [...where, place.text && `“${place.text}”`].filter(Boolean).join(" · ");
}

function places(row, search, folds) {
  const [found, count] = [search.placesOf(row), row.referrer_count];
  if (!found.length) return null;
  const entry = (place) => [link(place.url), isNewOn(row, place) && [" ", el("span", { class: "badge newly_broken" }, "new")], el("small", {}, describe(place))];
  if (count === 1 && found.length === 1) return entry(found[0]);
  const pages = new Set(found.map((place) => place.url)).size;
  const isNarrowed = found.length < row.referrers.length;
  const rest = !isNarrowed && count > pages && el("li", { class: "quiet" }, `and ${number(count - pages)} more, which need no change`);
  const summary = isNarrowed ? `${number(pages)} of ${plural(count, "page")}` : plural(count, "page");
  const newFirst = (one, other) => isNewOn(row, other) - isNewOn(row, one);
  const list = () => fill(folds.list([...found].sort(newFirst), entry), {}, [rest]);
  return folds.details(`places ${row.url}`, found.length > pages ? `${summary}, ${number(found.length)} places` : summary, list);
}

function pageRow({ url, links, findings }, folds) {
  const entry = ([row, place]) =>
    el("li", { class: row.accepted && "apart" }, badge(row.verdict), " ", link(row.url),
      aside(describe(place), changeOf(row, place), lastWorked(row)), evidence(row));
  const inReadingOrder = ([, one], [, other]) => depthOf(one) - depthOf(other) || (one.column ?? 0) - (other.column ?? 0);
  const list = () => el("ul", {}, links.sort(inReadingOrder).map(entry));
  const accepted = links.filter(([row]) => row.accepted).length;
  const others = links.length - findings - accepted;
  return el("tr", {},
    el("td", {}, plural(findings, "finding"),
      accepted > 0 && el("small", {}, `${number(accepted)} accepted`), others > 0 && el("small", {}, plural(others, "other link"))),
    el("td", {}, url ? link(url) : "On no page", links.length > FEW_LINKS ? folds.details(`page ${url}`, "Show them", list) : list()));
}
