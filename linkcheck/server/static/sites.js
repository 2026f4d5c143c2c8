// The first view: each schedule with its health, its trend and what is new.

const RUNS_IN_A_TREND = 26;

// Its `rank` puts the schedules that need someone first.
function healthOf({ trend: [last], troubles }) {
  if (troubles.length || last?.is_blind) return { rank: 0, tone: "unreachable", words: "Not fully checked" };
  if (!last) return { rank: 3, tone: "skipped", words: "Not checked yet" };
  if (!last.failing) return { rank: 4, tone: "ok", words: "Healthy" };
  return { rank: last.new ? 1 : 2, tone: "broken", words: `${plural(last.failing, "link")} to mend` };
}

const healthBadge = (schedule) => el("span", { class: `badge ${healthOf(schedule).tone}` }, healthOf(schedule).words);
const problemsOf = ({ troubles, unsent }) => [...troubles, ...unsent].map((text) => el("p", { class: "notice" }, text));
const outcomeOf = (run) => `${number(run.failing)} of ${plural(run.total, "link")} failing${run.is_blind ? ", but it could not see everything" : ""}`;

function standingOf(schedule) {
  const { trend: [last], runs: [latest], paused, next_run_at, timezone } = schedule;
  return [
    last && el("p", {}, `Last check, ${when(last.started_at, timezone)}: ${outcomeOf(last)}`),
    latest && latest.state !== "done" && el("p", {}, jobLink(latest, latest.state === "running" ? "A check is running" : `The latest check is ${latest.state}`)),
    el("p", { class: "quiet" }, `${timingInWords(schedule)} · ${paused ? "paused" : `next ${when(next_run_at, timezone)}`}`),
  ];
}

function trendChart({ trend, timezone }) {
  const runs = trend.slice(0, RUNS_IN_A_TREND).reverse();
  if (!runs.length) return null;
  const bars = runs.map((run) => ({
    value: run.is_blind ? 0 : run.failing,
    part: run.is_blind ? 0 : run.failing,
    isUnknown: run.is_blind,
    isClean: run.failing === 0,
    title: `${when(run.started_at, timezone)}: ${outcomeOf(run)}`,
  }));
  const day = (run) => new Date(run.started_at).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: timezone });
  const label = "Failing links in each run";
  return el("div", { class: "trend" }, el("h3", {}, label), barChart(bars, { label, from: day(runs[0]), to: day(runs.at(-1)) }),
    runs.some((run) => run.is_blind) && el("small", {}, "Grey: the run could not see everything."));
}

function newsOf({ trend: [last, before] }) {
  if (!before || last.is_blind) return null;
  const counts = [last.new > 0 && `${number(last.new)} newly failing`, last.fixed > 0 && `${number(last.fixed)} fixed`].filter(Boolean);
  return el("div", { class: "news" }, el("h3", {}, counts.join(", ") || "Nothing new"), last.examples.map((url) => el("small", { class: "one-line" }, url)));
}

function siteCard(schedule) {
  const heading = [el("a", { href: `#/sites/${schedule.name}` }, schedule.title ?? schedule.name), " ", healthBadge(schedule)];
  return card(heading, el("p", { class: "quiet url lead" }, schedule.sources.join(", ")), problemsOf(schedule), newsOf(schedule), trendChart(schedule), standingOf(schedule));
}

function sitesView(root) {
  const list = el("div");
  const adding = rights.may_change && el("a", { class: "button primary", href: "#/new" }, "Add a site");
  redraw(root, el("header", { class: "masthead row spread" }, el("h1", {}, "Sites"), adding), list);
  const none = () => card("No sites yet", el("p", {}, "Add a site or a list to have it checked every week, or ", el("a", { href: "#/jobs" }, "check links once"), "."));
  return async () => {
    const schedules = (await get("schedules?all_runs=false")).sort((one, other) => healthOf(one).rank - healthOf(other).rank);
    const shown = schedules.map((each) => ({ ...each, runs: each.runs.slice(0, 1).map((run) => [run.id, run.state]) }));
    redrawIfChanged(list, shown, () => (schedules.length ? el("div", { class: "sites" }, schedules.map(siteCard)) : none()));
  };
}
