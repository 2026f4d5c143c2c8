// One job: its live progress, and the same overview and findings as in the HTML report.

const REPORTS = { html: "HTML", xlsx: "Excel", csv: "CSV", jsonl: "JSON Lines", json: "JSON", markdown: "Markdown", junit: "JUnit", sarif: "SARIF" };
const REDIRECTS = { csv: "Redirect map (CSV)", nginx: "nginx", apache: "Apache", netlify: "Netlify" };

const openJob = (job) => (location.hash = `#/jobs/${job.id}`);

function jobView(root, id) {
  const path = `jobs/${encodeURIComponent(id)}`;
  const [head, progress, partial, top, list, redirects, speed] = Array.from({ length: 7 }, () => el("div"));
  redraw(root, head, progress, partial, top, list, redirects, speed);
  let earlier = [];
  let drawn = null; // the job's standing when all its results were last counted
  let listed = 0; // how many results the server had read when the findings were last fetched
  const format = el("select", { "aria-label": "Report format" }, Object.entries(REPORTS).map(([value, label]) => el("option", { value }, label)));
  const findings = new JobFindings(list, id, (row) => acceptanceButton(earlier.at(-1), row));

  async function refresh() {
    const response = await request(path);
    const job = await response.json();
    redrawIfChanged(head, [job.created_at, job.state, job.notices, job.accepted, job.state === "cancelled" && job.finished], () => jobHead(job, path, format));
    redraw(progress, job.state === "running" && progressCard(job, earlier[0] ?? job));
    earlier = [...earlier.slice(-5), job];
    const latest = [response.headers.get("X-Results-Revision"), job.state, job.finished].join();
    if (latest === drawn && findings.held) return;
    const overview = await get(`${path}/overview`);
    const [read, unread] = [overview.matching.all, overview.unread];
    redraw(partial, unread > 0 && el("p", { class: "notice" },
      `The server has read ${number(read)} of ${plural(read + unread, "result")}, those that need attention first. Counts and lists below the tiles lack the rest until it is done.`));
    findings.offer(overview);
    drawOverview(top, { job, overview, meanings: MEANINGS }, (filter) => findings.show(filter));
    redraw(redirects, job.state === "done" && overview.matching.former + overview.matching.moved > 0 && redirectsCard(path));
    redraw(speed, !unread && speedCard(job, overview));
    // Each fetch goes through all that has been read, so they get rarer while the server reads.
    if (!unread || read > 1.5 * listed || read < listed) {
      listed = read;
      await findings.reload();
    }
    drawn = unread ? null : latest;
    return unread ? "at once" : null;
  }

  return () => refresh().catch((error) => {
    if (error.status !== 404) throw error;
    redraw(root, card("No such job", el("p", {}, `There is no job named ${id}. It may have been deleted. `, rights.may_change && el("a", { href: "#/jobs" }, "See all jobs"))));
    return "stop";
  });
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
