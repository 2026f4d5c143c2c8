// Filters for the findings: by verdict or change, by cause, and by search words.

const isProblem = (row) => !["ok", "skipped", "removed"].includes(row.verdict);
const needsAttention = (row) => isProblem(row) && !row.accepted;
const warnedOf = (...codes) => (row) => row.warnings?.some(({ code }) => codes.includes(code));
const WORTH_A_LOOK = ["changed", "moved", "former"];
const SHOWN = {
  problems: ["Needs attention", isProblem],
  failing: ["Broken or unreachable", isFailing],
  ...Object.fromEntries(VERDICTS.map((verdict) => [verdict, [`Only ${verdict}`, (row) => row.verdict === verdict]])),
  warnings: ["With warnings", (row) => row.warnings?.length],
  flaky: ["Flaky", warnedOf("flaky")],
  changed: ["Showing another page", warnedOf("content_changed")],
  moved: ["With a new address", warnedOf("moved", "maybe_moved")],
  former: ["Gone, and no longer linked", (row) => row.reason === "former_page"],
  accepted: ["Accepted", (row) => row.accepted],
  ...Object.fromEntries(Object.entries(CHANGES).map(([kind, { label }]) => [kind, [`Change: ${label}`, (row) => row.change === kind]])),
  all: ["Everything", () => true],
};
// The other filters list what the tiles count, so on the screen they leave accepted rows out.
const SHOWN_WITH_ACCEPTED = ["accepted", "all", ...Object.keys(CHANGES)];

const folded = (text) => text.toLowerCase().normalize();
const utf8 = new TextDecoder();
const unescaped = (text) =>
  text.replace(/(%[0-9a-f]{2})+/gi, (run) => utf8.decode(Uint8Array.from(run.slice(1).split("%"), (hex) => parseInt(hex, 16))));

// Texts are searched both as they are and as people read them: `%C3%BCber` is also `über`.
function searchable(...texts) {
  const text = texts.filter(Boolean).join(" ");
  return folded(text.includes("%") ? `${text} ${unescaped(text)}` : text);
}

// A word with its host as URLs spell it: `bücher.de/a` gives `xn--bcher-kva.de/a`.
function withAsciiHost(word) {
  try {
    return word.replace(/[^/:]*[^ -~][^/:]*/, (host) => new URL(`http://${host}`).hostname);
  } catch {
    return word;
  }
}

const textOfRow = (row) =>
  (row.text ??= searchable(row.url, row.detail, row.reason, row.final_url, row.suggestion, row.title, row.accepted, row.group, ...(row.warnings ?? []).map((each) => each.detail)));
const textOfPlace = (place) => (place.searched ??= searchable(place.url, place.text));
const hasWord = (text, spellings) => spellings.some((word) => text.includes(word));

// Each word must occur in the row's text or in one referrer's. `host:NAME` matches exactly that host.
class Search {
  constructor(text) {
    const words = folded(text).split(/\s+/).filter(Boolean);
    this.host = withAsciiHost(words.find((word) => word.startsWith("host:"))?.slice(5) ?? "");
    this.words = words.filter((word) => !word.startsWith("host:")).map((word) => [...new Set([word, withAsciiHost(word)])]);
  }

  finds(row) {
    if (this.host && hostOf(row)?.toLowerCase() !== this.host) return false;
    return this.wordsBeyond(row).length === 0 || this.placesOf(row).length > 0;
  }

  wordsBeyond(row) {
    return this.words.filter((word) => !hasWord(textOfRow(row), word));
  }

  placesOf(row) {
    const words = this.wordsBeyond(row);
    const places = row.referrers ?? [];
    return words.length ? places.filter((place) => words.every((word) => hasWord(textOfPlace(place), word))) : places;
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

const NOWHERE = { url: "" }; // the place of a link that no page has, such as a start page or a removed link
const isFinding = (row) => !row.accepted && (isProblem(row) || row.warnings?.length > 0);

function groupByPage(rows, search) {
  const pages = new Map();
  for (const row of rows) {
    for (const place of row.referrers?.length ? search.placesOf(row) : [NOWHERE]) {
      if (!pages.has(place.url)) pages.set(place.url, { url: place.url, links: [], findings: 0 });
      pages.get(place.url).links.push([row, place]);
      if (isFinding(row)) pages.get(place.url).findings += 1;
    }
  }
  return [...pages.values()];
}
