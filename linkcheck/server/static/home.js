// The first view: a new job, the fleet, and the latest jobs. A view returns the function that refreshes it.

function homeView(root) {
  const [fleet, jobs] = [el("div"), el("div")];
  const start = inputForm("jobs", "Start checking", null, (job) => (location.hash = `#/jobs/${job.id}`));
  redraw(root, el("div", { class: "split" }, card("Check links", start), card("Fleet", fleet)), card("Jobs", jobs));
  return async () => {
    const [latest, nodes] = await Promise.all([get("jobs?limit=100"), get("fleet")]);
    redrawIfChanged(fleet, nodes, () => fleetList(nodes));
    redrawIfChanged(jobs, latest.map((job) => [job.id, job.state, job.finished, job.total]), () => jobTable(latest));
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
  if (!jobs.length) return el("p", { class: "quiet" }, "No jobs yet.");
  const row = (job) => [
    [jobLink(job, job.sources.join(", ")), el("small", {}, job.id)],
    badge(job.state),
    [`${number(job.finished)} of ${number(job.total)}`, meter(job.finished / (job.total || 1), job.state)],
    number(failing(job)),
    when(job.created_at),
  ];
  return table(["Job", "State", "Checked", "Failing", "Started"], jobs.map(row));
}
