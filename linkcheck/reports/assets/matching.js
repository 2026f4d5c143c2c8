// Counting, filtering, searching and sorting the rows of a report. For the dashboard, `server/findings` does the same.

const isFailing = (row) => row.verdict === "broken" || row.verdict === "unreachable";
const warnedOf = (...codes) => (row) => row.warnings?.some(({ code }) => codes.includes(code));
const KEEPS = {
  problems: isProblem,
  failing: isFailing,
  ...Object.fromEntries(VERDICTS.map((verdict) => [verdict, (row) => row.verdict === verdict])),
  warnings: (row) => row.warnings?.length,
  flaky: warnedOf("flaky"),
  changed: warnedOf("content_changed"),
  moved: warnedOf("moved", "maybe_moved"),
  former: (row) => row.reason === "former_page",
  accepted: (row) => row.accepted,
  ...Object.fromEntries(Object.keys(CHANGES).map((kind) => [kind, (row) => row.change === kind])),
  all: () => true,
};
// The other filters list what the tiles count, so on the screen they leave accepted rows out.
const SHOWN_WITH_ACCEPTED = ["accepted", "all", ...Object.keys(CHANGES)];
const MOST_RANKED = 7;

const hostOf = (row) => /^https?:\/\/(?:[^/?#]*@)?([^/?#]+)/i.exec(row.url)?.[1];
const removedRow = (url) => ({ url, verdict: "removed", reason: "removed", detail: "The link is no longer there.", change: "fixed" });

function ranked(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (key && !groups.has(key)) groups.set(key, { key, verdict: row.verdict, count: 0 });
    if (key) groups.get(key).count += 1;
  }
  const top = [...groups.values()].sort((one, other) => other.count - one.count).slice(0, MOST_RANKED);
  return { top, more: groups.size - top.length };
}

// What `GET /jobs/{job}/overview` gives.
function overviewOf(job, rows, changes) {
  const counts = (among) => Object.fromEntries(Object.entries(KEEPS).map(([key, keeps]) => [key, among.reduce((sum, row) => sum + Boolean(keeps(row)), 0)]));
  const [problems, start] = [rows.filter(needsAttention), Date.parse(job.created_at)];
  return {
    matching: counts(rows),
    open: counts(rows.filter((row) => !row.accepted)),
    reasons: [...new Set(rows.map((row) => row.reason))].sort(),
    has_places: rows.some((row) => row.referrer_count),
    causes: ranked(problems, (row) => row.reason),
    hosts: ranked(problems.filter(isFailing), hostOf),
    speed: rows.filter((row) => row.checked_at >= job.created_at).map((row) => [(Date.parse(row.checked_at) - start) / 1000, isFailing(row), 1]),
    changes,
  };
}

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
      if (!pages.has(place.url)) pages.set(place.url, { url: place.url, links: [], size: 0, findings: 0, accepted: 0 });
      const page = pages.get(place.url);
      page.size = page.links.push([row, place]);
      page.findings += isFinding(row);
      page.accepted += Boolean(row.accepted);
    }
  }
  return [...pages.values()];
}

function linkEntry([row, ...likes], search) {
  const shown = [...search.placesOf(row)].sort((one, other) => Boolean(other.is_new) - Boolean(one.is_new));
  const pages = new Set(shown.map((place) => place.url)).size;
  return { row, likes, size: likes.length + 1, places: { shown, count: shown.length, pages, is_narrowed: shown.length < row.referrers?.length } };
}

const LINK_KEYS = {
  worst: (row) => VERDICTS.indexOf(row.verdict),
  url: (row) => row.url,
  evidence: (row) => row.detail.toLowerCase(),
  pages: (row) => -(row.referrer_count ?? 0),
};
const PAGE_KEYS = { worst: (page) => -page.findings, url: (page) => page.url };

function sorted(entries, keyOf, reverse) {
  const keyed = entries.map((entry) => [keyOf(entry), entry]);
  return keyed.sort(([one], [other]) => (reverse ? -1 : 1) * (one < other ? -1 : one > other ? 1 : 0)).map(([, entry]) => entry);
}

class ReportFindings extends Findings {
  // `newPages` has, by URL, the pages that a link has spread to since it was last found broken.
  constructor(root, meanings, rows, newPages = {}) {
    super(root, meanings);
    this.rows = rows;
    for (const row of rows.filter((each) => Object.hasOwn(newPages, each.url))) {
      const pages = new Set(newPages[row.url]);
      row.new_pages = pages.size;
      for (const place of row.referrers) place.is_new = pages.has(place.url);
    }
  }

  draw(page) {
    const selection = this.selection();
    const { show, reason, by, sort, reverse } = selection;
    const search = new Search(selection.search);
    const rows = this.rows.filter((row) => KEEPS[show]?.(row) && (!reason || row.reason === reason) && search.finds(row));
    // Paper has no filter to switch to, so in print the accepted rows always follow the open ones.
    const showsAccepted = this.folds.allOpen || SHOWN_WITH_ACCEPTED.includes(show);
    const [open, accepted] = [rows.filter((row) => !row.accepted), rows.filter((row) => row.accepted && showsAccepted)];
    const all = by === "page"
      ? sorted(groupByPage([...open, ...accepted], search), PAGE_KEYS[sort], reverse)
      : [open, accepted].flatMap((some) => sorted(groupByCause(some), ([row]) => LINK_KEYS[sort](row), reverse));
    const entriesFrom = (first, most) => all.slice(first, first + most).map((each) => (by === "page" ? each : linkEntry(each, search)));
    this.paint(selection, page, { total: all.length, is_grouped: all.length < open.length + accepted.length }, entriesFrom);
  }
}
