// Schedules, each with the trend of its failing links.

function schedulesView(root) {
  const list = el("div");
  const fields = el("div", { class: "fields" },
    field("Name", { name: "name", required: true, placeholder: "weekly-audit" }),
    field("When (cron)", { name: "cron", required: true, value: "0 3 * * 1" }),
    field("Time zone", { name: "timezone", required: true, value: Intl.DateTimeFormat().resolvedOptions().timeZone }));
  async function refresh() {
    const schedules = await get("schedules");
    const shown = schedules.map((each) => [each.name, each.next_run_at, each.runs.map((run) => [run.id, run.state])]);
    redrawIfChanged(list, shown, () => el("div", { class: "columns" }, schedules.map((each) => scheduleCard(each, refresh))));
  }
  redraw(root, list, card("New schedule", inputForm("schedules", "Add schedule", fields, refresh)));
  return refresh;
}

function scheduleCard(schedule, refresh) {
  const path = `schedules/${schedule.name}`;
  const runs = schedule.runs.filter((run) => run.state === "done").reverse();
  const bars = runs.map((run) => ({ value: failing(run), part: failing(run), title: `${when(run.created_at)}: ${number(failing(run))} failing` }));
  const day = (run) => run.created_at.slice(0, 10);
  const [last] = schedule.runs;
  async function remove() {
    if (!confirm(`Remove the schedule ${schedule.name}? Its jobs stay.`)) return;
    await request(path, { method: "DELETE" });
    await refresh();
  }
  return card(schedule.name,
    el("p", {}, schedule.sources.join(", ")),
    el("p", { class: "quiet" }, `${schedule.cron} (${schedule.timezone}) · next ${when(schedule.next_run_at)}`),
    runs.length > 0 && el("div", { class: "trend" }, barChart(bars, { label: "Failing links in each run", from: day(runs[0]), to: day(runs.at(-1)) })),
    el("p", {}, last ? jobLink(last, last.state === "done" ? `Last run: ${number(failing(last))} of ${plural(last.total, "URL")} failing` : `Last run: ${last.state}`) : "No runs yet."),
    el("div", { class: "row actions" },
      action("Run now", async () => (location.hash = `#/jobs/${(await post(`${path}/run`)).id}`)),
      action("Remove", remove)));
}
