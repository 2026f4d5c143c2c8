// The form for a new job, the workers, and the latest jobs.

const JOBS_A_PAGE = 25;

function jobsView(root) {
  const [fleet, jobs] = [el("div"), el("div")];
  const name = el("div", { class: "fields" }, field("Job name (optional)", { name: "name", placeholder: "client-march" }));
  const options = el("details", {}, el("summary", {}, "Options"), el("div", { class: "fields" },
    field("Skip URLs that match (regex)", { name: "exclude" }),
    field("Skip statuses", { name: "ignore_status", placeholder: "403,500-599" }),
    field("Most requests a second per host", { name: "host_rate", type: "number", min: 0, step: "any" })));
  const start = async (data) => openJob(await send("POST", "jobs", data, {}, filled(data, ["exclude", "ignore_status", "host_rate"])));
  const turnTo = (wanted) => {
    page = wanted;
    listJobs().catch(complain);
  };
  const search = el("input", { type: "search", placeholder: "Search jobs", "aria-label": "Search jobs", oninput: () => turnTo(0) });
  const pager = new Pager((step) => turnTo(page + step));
  let page = 0;
  async function listJobs() {
    const query = () => `jobs?limit=${JOBS_A_PAGE}&offset=${page * JOBS_A_PAGE}&search=${encodeURIComponent(search.value.trim())}`;
    const asked = query();
    const response = await request(asked);
    const [found, total] = [await response.json(), Number(response.headers.get("X-Total-Count"))];
    if (asked !== query()) return; // the query has changed, and a newer request is on its way
    page = pager.show(page, JOBS_A_PAGE, total, "job");
    pager.node.hidden = !total && !search.value;
    const shown = found.map((job) => [job.id, job.created_at, job.state, job.finished, job.total, job.accepted]);
    redrawIfChanged(jobs, [shown, pager.node.hidden], () => (pager.node.hidden ? el("p", { class: "quiet" }, "No jobs yet.") : jobTable(found)));
  }
  redraw(root,
    el("div", { class: "split" }, card("Check links", inputForm("Start checking", [PASTING, UPLOADING, AUDITING], [name, options], start)), card("Fleet", fleet)),
    card("Jobs", el("div", { class: "row controls" }, search), pager.node, jobs));
  return async () => {
    const [nodes] = await Promise.all([get("fleet"), listJobs()]);
    redrawIfChanged(fleet, nodes, () => fleetList(nodes));
  };
}

function fleetList({ nodes, proxies }) {
  const node = ({ id, open_requests }) => el("li", {}, id, el("small", {}, plural(open_requests, "open request")));
  const proxy = ({ label, state, why }) => el("li", {}, badge(state), ` ${label}`, el("small", {}, why));
  return [
    nodes.length
      ? [el("p", { class: "quiet" }, plural(nodes.length, "live worker")), el("ul", { class: "plain" }, nodes.map(node))]
      : el("p", { class: "notice" }, "No worker is running, so jobs will wait."),
    proxies.length > 0 && [el("h2", {}, "Proxies"), el("ul", { class: "plain" }, proxies.map(proxy))],
  ];
}

function jobTable(jobs) {
  if (!jobs.length) return null;
  const row = (job) => [
    [jobLink(job, job.sources.join(", ")), el("small", {}, job.id)],
    badge(job.state),
    [`${number(job.finished)} of ${number(job.total)}`, meter(job.finished / (job.total || 1), job.state)],
    job.state === "done" && sawLittle(job) ? `${number(failing(job))}, incomplete` : number(failing(job)),
    when(job.created_at),
  ];
  return table(["Job", "State", "Checked", "Failing", "Started"], jobs.map(row));
}
