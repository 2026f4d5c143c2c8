// One job: its live progress, and the same overview and findings as in the HTML report.

const REPORTS = { html: "HTML", xlsx: "Excel", csv: "CSV", jsonl: "JSON Lines", json: "JSON", markdown: "Markdown", junit: "JUnit", sarif: "SARIF" };
const PAGES_A_REFRESH = 5;

function jobView(root, id) {
  const path = `jobs/${id}`;
  const [head, progress, overview, list] = [el("div"), el("div"), el("div"), el("div")];
  redraw(root, head, progress, overview, list);
  const findings = new Findings(list, MEANINGS);
  let [rows, cursor, changes, isComplete, earlier] = [[], 0, null, false, []];

  async function fetchResults() {
    for (let pages = 0; pages < PAGES_A_REFRESH; pages++) {
      const page = await get(`${path}/results?cursor=${cursor}&limit=4000`);
      rows = rows.concat(page.results);
      cursor = page.cursor;
      if (page.done || page.results.length < 4000) return page.done;
    }
    return false;
  }

  return async () => {
    const job = await get(path);
    redrawIfChanged(head, [job.state, job.notices], () => jobHead(job, path));
    redraw(progress, job.state === "running" && progressCard(job, earlier[0] ?? job));
    // An audit's referrers are joined at its end, so its results are then read anew.
    if (job.kind === "audit" && job.state === "done" && earlier.at(-1)?.state !== "done") [rows, cursor] = [[], 0];
    earlier = [...earlier.slice(-5), job];
    if (isComplete && job.finished === rows.length) return;
    const known = rows.length;
    // The job may end between the two requests. Its totals are then stale, and need one more round.
    isComplete = (await fetchResults()) && job.state !== "running";
    if (isComplete && job.baseline) changes = markChanges(rows, await get(`${path}/diff`));
    if (rows.length === known && !isComplete && overview.hasChildNodes()) return;
    findings.setRows([...rows, ...(changes?.removed ?? [])]);
    drawOverview(overview, { job, rows, meanings: MEANINGS, changes }, (filter) => findings.show(filter));
  };
}

function markChanges(rows, diff) {
  if (!diff.old) return null;
  const marks = new Map(Object.keys(CHANGES).flatMap((change) => diff[change].map(({ url, since }) => [url, { change, since }])));
  for (const row of rows) Object.assign(row, marks.get(row.url));
  const removed = diff.fixed.filter((each) => !each.after).map(({ url }) => removedRow(url));
  return { old: diff.old, removed, ...Object.fromEntries(Object.keys(CHANGES).map((kind) => [kind, diff[kind].length])) };
}

function jobHead(job, path) {
  const format = el("select", { "aria-label": "Report format" }, Object.entries(REPORTS).map(([value, label]) => el("option", { value }, label)));
  async function remove() {
    if (!confirm(`Delete the job ${job.id} and its results?`)) return;
    await request(path, { method: "DELETE" });
    location.hash = "#/";
  }
  return [
    el("header", { class: "masthead" },
      el("p", { class: "eyebrow" }, job.kind === "audit" ? "Site audit" : "List"),
      el("h1", {}, job.sources.join(", ")),
      el("p", { class: "quiet" }, badge(job.state), ` ${job.id} · started ${when(job.created_at)}`),
      el("div", { class: "row actions" },
        format,
        action("Download report", () => download(`${path}/report?format=${format.value}`)),
        job.state === "running" && action("Cancel", () => post(`${path}/cancel`)),
        job.state === "cancelled" && action("Resume", () => post(`${path}/resume`)),
        job.state === "done" && action("Recheck failures", async () => (location.hash = `#/jobs/${(await post(`${path}/recheck`)).id}`)),
        action("Delete", remove))),
    job.notices.map((notice) => el("p", { class: "notice" }, notice)),
  ];
}

function progressCard(job, before) {
  const rate = (job.finished - before.finished) / (job.elapsed_s - before.elapsed_s || 1);
  const host = ({ host, queued, rate, state, why }) => [host, badge(state), number(queued), rate ? `${rate}/s` : "", why];
  const waiting = [...job.waiting].sort((one, other) => (one.state === "steady") - (other.state === "steady")).slice(0, 8);
  return el("div", { class: "progress" }, card("Progress",
    el("p", {}, `${number(job.finished)} of ${plural(job.total, "URL")} · ${number(rate)} a second`),
    meter(job.finished / (job.total || 1), "running"),
    waiting.length > 0 && table(["Waiting for", "State", "URLs left", "Rate", "Why"], waiting.map(host))));
}
