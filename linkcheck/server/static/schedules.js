// Schedules, each with the trend of its failing links.

function schedulesView(root) {
  const list = el("div");
  const fields = el("div", { class: "fields" },
    field("Name", { name: "name", required: true, placeholder: "weekly-audit" }),
    field("When (cron)", { name: "cron", required: true, value: "0 3 * * 1" }),
    field("Time zone", { name: "timezone", required: true, value: Intl.DateTimeFormat().resolvedOptions().timeZone }));
  async function refresh() {
    const schedules = await get("schedules");
    const shown = schedules.map((each) => [each.name, each.next_run_at, each.runs.map((run) => [run.id, run.state, run.accepted])]);
    redrawIfChanged(list, shown, () => el("div", { class: "columns" }, schedules.map((each) => scheduleCard(each, refresh))));
  }
  redraw(root, list, card("New schedule", inputForm("schedules", "Add schedule", fields, refresh)));
  return refresh;
}

function scheduleCard(schedule, refresh) {
  const path = `schedules/${schedule.name}`;
  const runs = schedule.runs.filter((run) => run.state === "done").reverse();
  const outcome = (run) => `${number(failing(run))} of ${plural(run.total, "URL")} failing${sawLittle(run) ? ", but it could not see everything" : ""}`;
  const bars = runs.map((run) => ({
    value: failing(run),
    part: failing(run),
    isUnknown: sawLittle(run),
    isClean: failing(run) === 0,
    title: `${when(run.created_at, schedule.timezone)}: ${outcome(run)}`,
  }));
  const day = (run) => new Date(run.created_at).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: schedule.timezone });
  const label = "Failing links in each run";
  const [last] = schedule.runs;
  async function remove() {
    if (!confirm(`Remove the schedule ${schedule.name}? Its jobs stay.`)) return;
    await request(path, { method: "DELETE" });
    await refresh();
  }
  return card(schedule.name,
    el("p", {}, schedule.sources.join(", ")),
    el("p", { class: "quiet" }, `${schedule.cron} · next ${when(schedule.next_run_at, schedule.timezone)} (${schedule.timezone})`),
    runs.length > 0 && el("div", { class: "trend" }, el("h3", {}, label), barChart(bars, { label, from: day(runs[0]), to: day(runs.at(-1)) }),
      runs.some(sawLittle) && el("small", {}, "Grey: the run could not see everything.")),
    el("p", {}, last ? jobLink(last, last.state === "done" ? `Last run: ${outcome(last)}` : `Last run: ${last.state}`) : "No runs yet."),
    el("div", { class: "row actions" },
      action("Run now", async () => openJob(await post(`${path}/run`))),
      action("Remove", remove)));
}
