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
}

const FEW_LINKS = 8;

const removedRow = (url) => ({ url, verdict: "removed", reason: "removed", detail: "The link is no longer there.", change: "fixed" });

function standing(row) {
  const change = row.change === "still" ? `since ${row.failing_since?.slice(0, 10)}` : CHANGES[row.change]?.label;
  return [badge(row.verdict), change && el("small", {}, change), row.accepted && el("small", {}, "accepted")];
}

function evidence(row, folds) {
  const hop = ({ url, status_code }) => el("li", {}, link(url), ` (${status_code})`);
  const hops = () => el("ol", {}, row.redirects.map(hop), el("li", {}, link(row.final_url ?? row.url)));
  return [
    el("div", {}, row.detail),
    (row.warnings ?? []).map((warning) => el("div", { class: "warning" }, warning.detail)),
    row.suggestion && el("div", { class: "suggestion" }, "Suggested fix: ", link(row.suggestion)),
    row.accepted && row.accepted !== "accepted" && el("small", {}, `Accepted: ${row.accepted}`),
    row.redirects?.length > 0 && folds.details(`redirects ${row.url}`, plural(row.redirects.length, "redirect"), hops),
  ];
}

function target(row) {
  const facts = [row.title && `“${row.title}”`, row.noindex && "noindex", row.canonical && row.canonical !== (row.final_url ?? row.url) && `canonical: ${row.canonical}`];
  return [link(row.url), facts.some(Boolean) && el("small", {}, facts.filter(Boolean).join(" · "))];
}

function sameCause(rows, folds, actionsOf) {
  const entry = (row) => el("li", {}, link(row.url), el("small", {}, "on ", link(row.referrers[0].url)), actionsOf(row));
  const summary = `And ${number(rows.length)} more with the same cause: ${rows[0].group}`;
  return folds.details(`group ${rows[0].reason} ${rows[0].group}`, summary, () => el("ul", {}, rows.map(entry)));
}

function describe(place) {
  const isInPagedDocument = /^(page|slide) /.test(place.element);
  const where = isInPagedDocument ? [place.element] : [place.line && `line ${place.line}`, place.element && `<${place.element}>`];
  return [...where, place.text && `“${place.text}”`].filter(Boolean).join(" · ");
}

function places(row, search, folds) {
  const [found, count] = [search.placesOf(row), row.referrer_count];
  if (!found.length) return null;
  const entry = (place) => [link(place.url), el("small", {}, describe(place))];
  if (count === 1 && found.length === 1) return entry(found[0]);
  const pages = new Set(found.map((place) => place.url)).size;
  const isNarrowed = found.length < row.referrers.length;
  const rest = !isNarrowed && count > pages && el("li", { class: "quiet" }, `and ${number(count - pages)} more, which need no change`);
  const summary = isNarrowed ? `${number(pages)} of ${plural(count, "page")}` : plural(count, "page");
  const list = () => el("ul", {}, found.map((place) => el("li", {}, entry(place))), rest);
  return folds.details(`places ${row.url}`, found.length > pages ? `${summary}, ${number(found.length)} places` : summary, list);
}

function pageRow({ url, links }, folds) {
  const entry = ([row, place]) =>
    el("li", {}, badge(row.verdict), " ", link(row.url), el("small", {}, [describe(place), row.detail].filter(Boolean).join(" · ")));
  const list = () => el("ul", {}, links.map(entry));
  return el("tr", {},
    el("td", {}, plural(links.length, "finding")),
    el("td", {}, link(url), links.length > FEW_LINKS ? folds.details(`page ${url}`, "Show them", list) : list()));
}
