// Filters for the findings: by verdict or change, by cause, and by search words.

const needsAttention = (row) => !["ok", "skipped", "removed"].includes(row.verdict) && !row.accepted;
const SHOWN = {
  problems: ["Needs attention", needsAttention],
  failing: ["Broken or unreachable", (row) => isFailing(row) && !row.accepted],
  ...Object.fromEntries(VERDICTS.map((verdict) => [verdict, [`Only ${verdict}`, (row) => row.verdict === verdict]])),
  warnings: ["With warnings", (row) => row.warnings?.length],
  accepted: ["Accepted", (row) => row.accepted],
  ...Object.fromEntries(Object.entries(CHANGES).map(([kind, { label }]) => [kind, [`Change: ${label}`, (row) => row.change === kind]])),
  all: ["Everything", () => true],
};

const lowered = (...texts) => texts.filter(Boolean).join(" ").toLowerCase();
const textOfRow = (row) =>
  (row.text ??= lowered(row.url, row.detail, row.reason, row.final_url, row.title, row.accepted, row.group, ...(row.warnings ?? []).map((each) => each.detail)));
const textOfPlace = (place) => lowered(place.url, place.text);

// Each word must occur in the row's text or in one referrer's. `host:NAME` matches exactly that host.
class Search {
  constructor(text) {
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    this.host = words.find((word) => word.startsWith("host:"))?.slice(5);
    this.words = words.filter((word) => !word.startsWith("host:"));
  }

  finds(row) {
    if (this.host && hostOf(row)?.toLowerCase() !== this.host) return false;
    return this.wordsBeyond(row).length === 0 || this.placesOf(row).length > 0;
  }

  wordsBeyond(row) {
    return this.words.filter((word) => !textOfRow(row).includes(word));
  }

  placesOf(row) {
    const words = this.wordsBeyond(row);
    const places = row.referrers ?? [];
    return words.length ? places.filter((place) => words.every((word) => textOfPlace(place).includes(word))) : places;
  }
}

// Each lone row in a list of its own, and then the rows that share a cause, the smallest group first.
function groupByCause(rows) {
  const groups = new Map();
  for (const row of rows) {
    const key = row.group ? `${row.reason} ${row.group}` : row;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return [...groups.values()].sort((one, other) => one.length - other.length);
}

function groupByPage(rows, search) {
  const pages = new Map();
  for (const row of rows) {
    for (const place of search.placesOf(row)) {
      if (!pages.has(place.url)) pages.set(place.url, { url: place.url, links: [] });
      pages.get(place.url).links.push([row, place]);
    }
  }
  return [...pages.values()];
}
