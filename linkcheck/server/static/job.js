// One job: its live progress, and the same overview and findings as in the HTML report.

const REPORTS = { html: "HTML", xlsx: "Excel", csv: "CSV", jsonl: "JSON Lines", json: "JSON", markdown: "Markdown", junit: "JUnit", sarif: "SARIF" };
const REDIRECTS = { csv: "Redirect map (CSV)", nginx: "nginx", apache: "Apache", netlify: "Netlify" };
const PAGES_A_REFRESH = 5;
const ROWS_A_PAGE = 4000;

const openJob = (job) => (location.hash = `#/jobs/${job.id}`);

function jobView(root, id) {
  const path = `jobs/${encodeURIComponent(id)}`;
  const [head, progress, overview, list, redirects, speed] = [el("div"), el("div"), el("div"), el("div"), el("div"), el("div")];
  redraw(root, head, progress, overview, list, redirects, speed);
  let [rows, cursor, changes, isComplete, earlier] = [[], 0, null, false, []];
  let revision = null; // of the rows; the server changes it when they must be fetched again
  const format = el("select", { "aria-label": "Report format" }, Object.entries(REPORTS).map(([value, label]) => el("option", { value }, label)));
  const findings = new Findings(list, MEANINGS, (row) => acceptanceButton(earlier.at(-1), row, rows));

  async function fetchResults() {
    for (let pages = 0; pages < PAGES_A_REFRESH; pages++) {
      const page = await get(`${path}/results?cursor=${cursor}&limit=${ROWS_A_PAGE}&all_referrers=true&history=true`);
      rows = rows.concat(page.results);
      cursor = page.cursor;
      if (page.done || page.results.length < ROWS_A_PAGE) return page.done;
    }
    return false;
  }

  async function refresh() {
    const response = await request(path);
    const [job, latest] = [await response.json(), response.headers.get("X-Results-Revision")];
    redrawIfChanged(head, [job.created_at, job.state, job.notices, job.accepted, job.state === "cancelled" && job.finished], () => jobHead(job, path, format));
    redraw(progress, job.state === "running" && progressCard(job, earlier[0] ?? job));
    if (latest !== revision) [rows, cursor, changes, isComplete, revision] = [[], 0, null, false, latest];
    earlier = [...earlier.slice(-5), job];
    if (isComplete && job.finished === rows.length) return;
    const known = rows.length;
    // If the job ends between the two requests, `job` is stale, and one more refresh is needed.
    isComplete = (await fetchResults()) && job.state !== "running";
    if (isComplete && job.baseline) changes = changesOf(await get(`${path}/diff`));
    if (rows.length === known && !isComplete && overview.hasChildNodes()) return;
    findings.setRows([...rows, ...(changes?.removed ?? [])], changes?.newPages);
    drawOverview(overview, { job, rows, meanings: MEANINGS, changes }, (filter) => findings.show(filter));
    redraw(redirects, isComplete && job.state === "done" && rows.some(isGonePage) && redirectsCard(path));
    redraw(speed, speedCard(job, rows));
  }

  return () => refresh().catch((error) => {
    if (error.status !== 404) throw error;
    redraw(root, card("No such job", el("p", {}, `There is no job named ${id}. It may have been deleted. `, rights.may_change && el("a", { href: "#/jobs" }, "See all jobs"))));
    return "stop";
  });
}

function changesOf(diff) {
  if (!diff.old) return null;
  const removed = diff.fixed.filter((each) => !each.after).map(({ url }) => removedRow(url));
  const newPages = Object.fromEntries(diff.newly_broken.filter((each) => each.new_pages.length).map((each) => [each.url, each.new_pages]));
  return { old_at: diff.old_at, removed, newPages, ...Object.fromEntries(Object.values(CHANGES).map(({ key }) => [key, diff[key].length])) };
}

function jobHead(job, path, format) {
  async function remove() {
    if (!confirm(`Delete the job ${job.id} and its results?`)) return;
    await request(path, { method: "DELETE" });
    location.hash = "#/jobs";
  }
  const isDone = job.state === "done";
  const again = job.schedule ? `schedules/${job.schedule}/run` : `${path}/repeat`;
  const unchecked = job.state === "cancelled" && `This job was cancelled with ${number(job.total - job.finished)} of ${plural(job.total, "URL")} unchecked.`;
  return [
    el("header", { class: "masthead" },
      el("p", { class: "eyebrow" }, job.kind === "audit" ? "Site audit" : "List", job.schedule && [" of ", el("a", { href: `#/sites/${job.schedule}` }, job.schedule)]),
      el("h1", {}, job.sources.join(", ")),
      el("p", { class: "quiet" }, badge(job.state), ` ${job.id} · started ${when(job.created_at)}`),
      el("div", { class: "row actions" },
        format,
        action("Download report", () => download(`${path}/report?format=${format.value}`)),
        rights.may_accept && isDone && job.schedule && failing(job) > 0 && action("Accept all failing…", async () => askToAccept(job, [])),
        rights.may_change && [
          job.state === "running" && action("Cancel", () => post(`${path}/cancel`)),
          job.state === "cancelled" && action("Resume", () => post(`${path}/resume`)),
          isDone && action("Recheck failures", async () => openJob(await post(`${path}/recheck`))),
          isDone && job.kind === "audit" && action("Audit again", async () => openJob(await post(again))),
          action("Delete", remove),
        ])),
    [unchecked, ...job.notices].filter(Boolean).map((notice) => el("p", { class: "notice" }, inFormWords(notice))),
  ];
}

const isGonePage = (row) => row.reason === "former_page" || row.warnings.some(({ code }) => code === "moved" || code === "maybe_moved");

function redirectsCard(path) {
  const button = ([format, label]) => action(label, () => download(`${path}/redirects?format=${format}`));
  return card("Redirects for gone pages", el("div", { class: "row actions" }, Object.entries(REDIRECTS).map(button)));
}

function progressCard(job, before) {
  const rate = (job.finished - before.finished) / (job.elapsed_s - before.elapsed_s || 1);
  const host = ({ host, queued, rate, state, why }) => [host, badge(state), number(queued), rate ? `${rate}/s` : "", why];
  const waiting = [...job.waiting].sort((one, other) => (one.state === "steady") - (other.state === "steady")).slice(0, 8);
  return el("div", { class: "progress" }, card("Progress",
    el("p", {}, `${number(job.finished)} of ${plural(job.total, "URL")} · ${number(rate)} a second`),
    job.finishing && el("p", { class: "quiet" }, `Finishing: ${job.finishing}`),
    job.growing && el("p", { class: "quiet" }, "Growing: many of the newest URLs look like ", el("code", { class: "url" }, job.growing)),
    meter(job.finished / (job.total || 1), "running"),
    waiting.length > 0 && table(["Waiting for", "State", "URLs left", "Rate", "Why"], waiting.map(host))));
}
