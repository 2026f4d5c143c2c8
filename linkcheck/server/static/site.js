// One schedule: what there is to mend, its runs, and the history of any of its links.

const NEWS_SHOWN = 10;
const RUNS_SHOWN = 12;

const historyOf = (name, url) => get(`history?schedule=${encodeURIComponent(name)}&url=${encodeURIComponent(url)}`);

function siteView(root, name) {
  const [head, news, runs] = [el("div"), el("div"), el("div")];
  const sharing = rights.may_change && sharingCard(name);
  redraw(root, head, news, el("div", { class: "columns" }, runs, el("div", {}, historyCard(name), sharing?.node)));
  async function refresh() {
    const schedule = await get(sitePath(name));
    const shown = { ...schedule, runs: schedule.runs.map((run) => [run.id, run.state, run.accepted]) };
    redrawIfChanged(head, shown, () => siteHead(schedule));
    redrawIfChanged(runs, shown, () => runsCard(schedule));
    const last = schedule.runs.find((run) => run.state === "done");
    const revision = JSON.stringify([last?.id, last?.accepted]);
    if (news.drawn !== revision) redraw(news, last && (await newsCard(schedule, last)));
    news.drawn = revision;
    if (sharing) await sharing.refresh();
  }
  return () => refresh().catch((error) => {
    if (error.status !== 404) throw error;
    redraw(root, card("No such site", el("p", {}, `There is no schedule named ${name}. `, el("a", { href: "#/" }, "See all sites"))));
    return "stop";
  });
}

function siteHead(schedule) {
  const path = sitePath(schedule.name);
  async function remove() {
    if (!confirm(`Remove ${schedule.name}, with its history and its shared links? Its jobs stay.`)) return;
    await request(path, { method: "DELETE" });
    location.hash = "#/";
  }
  return [
    el("header", { class: "masthead" },
      el("p", { class: "eyebrow" }, schedule.kind === "audit" ? "Site" : "List"),
      el("h1", {}, schedule.title ?? schedule.name),
      el("p", { class: "quiet url" }, healthBadge(schedule), ` ${schedule.sources.join(", ")}`),
      standingOf(schedule),
      rights.may_change && el("div", { class: "row actions" },
        action("Run now", async () => openJob(await post(`${path}/run`))),
        el("a", { class: "button", href: `#/edit/${schedule.name}` }, "Change"),
        action(schedule.paused ? "Resume" : "Pause", () => request(path, { method: "PATCH", json: { paused: !schedule.paused } })),
        action("Remove", remove))),
    problemsOf(schedule),
  ];
}

// The new failures of the last run. A flaky link is no news.
async function newsCard({ name }, run) {
  let news;
  do news = await findingsOf(run.id, { show: "news", by: "link", sort: "url", limit: NEWS_SHOWN });
  while (news.unread);
  const rows = news.entries;
  async function entry({ row, places: { shown: [place] } }) {
    const spells = await historyOf(name, row.url).catch(() => []); // an invalid URL has none
    return el("li", {},
      el("div", {}, badge(row.verdict), " ", link(row.url), el("small", {}, row.detail),
        row.suggestion && el("div", { class: "suggestion" }, "Suggested fix: ", link(row.suggestion))),
      el("div", {}, place && [place.text && `“${place.text}” on `, link(place.url), row.referrer_count > 1 && el("small", {}, `and ${plural(row.referrer_count - 1, "more page")}`)]),
      el("div", {}, spells.length > 1 && timeline(spells, MEANINGS), acceptanceButton(run, row)));
  }
  const others = failing(run) - rows.length;
  return card(run.baseline ? "What is new" : "What the first check found",
    rows.length ? el("ul", { class: "plain found" }, await Promise.all(rows.map(entry))) : el("p", { class: "lead" }, "No link has newly failed."),
    el("p", {}, others > 0 && `${plural(others, rows.length ? "more link" : "link")} ${others === 1 ? "fails" : "fail"}. `, jobLink(run, "See all findings")));
}

function runsCard(schedule) {
  const stored = new Set(schedule.runs.map((run) => run.id));
  const row = (run) => {
    const started = when(run.started_at, schedule.timezone);
    return [stored.has(run.job) ? jobLink({ id: run.job }, started) : started, run.is_blind ? "unknown" : number(run.failing), number(run.new), number(run.fixed)];
  };
  const listed = schedule.trend.slice(0, RUNS_SHOWN);
  return card("Runs", listed.length ? [trendChart(schedule), table(["Started", "Failing", "New", "Fixed"], listed.map(row))] : el("p", { class: "quiet" }, "No runs yet."));
}

function historyCard(name) {
  const found = el("div", { class: "looked-up" });
  async function lookUp(data) {
    redraw(found);
    const spells = await historyOf(name, data.get("url").trim());
    redraw(found, spells.length ? fill(timeline(spells, MEANINGS), { open: true }, []) : el("p", { class: "quiet" }, "This schedule has not checked that link."));
  }
  return card("A link's history", form("Look up", field("Link", { name: "url", required: true, placeholder: "https://example.com/page" }), lookUp), found);
}
