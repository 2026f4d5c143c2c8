// The top of a report: totals, causes, worst hosts, speed and changes. `pick` gets the filter that a click asks for.

const EXPLAINED = {
  broken: "Dead, with evidence",
  unreachable: "Failed on every try",
  blocked: "A person may see it",
  unknown: "Could not be checked",
  ok: "Working",
  skipped: "Left out on purpose",
};
const CHANGES = { newly_broken: "newly broken", still_broken: "still broken", fixed: "fixed" };
const MOST_RANKED = 7;

function drawOverview(root, { job, rows, meanings, changes }, pick) {
  const problems = rows.filter((row) => !["ok", "skipped"].includes(row.verdict));
  const causes = ranking(problems, (row) => row.reason, (reason) => meanings[reason], (reason) => pick({ reason }));
  const hosts = ranking(rows.filter(isFailing), hostOf, (host) => host, (search) => pick({ show: "failing", search }));
  redraw(
    root,
    el("div", { class: "tiles" }, VERDICTS.map((verdict) => tile(verdict, job.counts[verdict], pick))),
    changes && changesCard(changes, pick),
    el("div", { class: "columns" }, card("Causes", causes), card("Worst hosts", hosts), speedCard(job, rows)),
  );
}

function tile(verdict, count, pick) {
  return el(
    "button",
    { class: `tile ${verdict}${count ? "" : " none"}`, type: "button", onclick: () => pick({ show: verdict }) },
    el("strong", {}, number(count)),
    el("span", {}, verdict),
    el("small", {}, EXPLAINED[verdict]),
  );
}

function changesCard(changes, pick) {
  const button = ([kind, label]) =>
    el("button", { class: `change ${kind}`, type: "button", onclick: () => pick({ show: kind }) },
      el("strong", {}, number(changes[kind])), ` ${label}`);
  return card(`Since the last run (${changes.old})`, el("div", { class: "row" }, Object.entries(CHANGES).map(button)));
}

const hostOf = (row) => /^https?:\/\/(?:[^/?#]*@)?([^/?#]+)/i.exec(row.url)?.[1];

function ranking(rows, keyOf, labelOf, onPick) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (key && !groups.has(key)) groups.set(key, { key, verdict: row.verdict, count: 0 });
    if (key) groups.get(key).count += 1;
  }
  const ranked = [...groups.values()].sort((one, other) => other.count - one.count);
  if (!ranked.length) return el("p", { class: "quiet" }, "None.");
  const entry = ({ key, verdict, count }) =>
    el("li", {}, el("button", { type: "button", onclick: () => onPick(key) },
      el("span", {}, labelOf(key)), el("b", {}, number(count)), meter(count / ranked[0].count, verdict)));
  const more = ranked.length - MOST_RANKED;
  return [el("ul", { class: "ranking" }, ranked.slice(0, MOST_RANKED).map(entry)), more > 0 && el("p", { class: "quiet" }, `and ${number(more)} more`)];
}

function speedCard(job, rows) {
  const start = Date.parse(job.created_at);
  const timed = rows.filter((row) => row.checked_at >= job.created_at);
  const seconds = timed.map((row) => (Date.parse(row.checked_at) - start) / 1000);
  const span = seconds.reduce((most, each) => Math.max(most, each), 0) + 1;
  const step = [1, 2, 5, 10, 30, 60].find((each) => span / each <= 40) ?? 60 * Math.ceil(span / 2400);
  const clock = (offset) => new Date(start + offset * 1000).toISOString().slice(11, step < 60 ? 19 : 16);
  const bars = Array.from({ length: Math.ceil(span / step) }, () => ({ value: 0, part: 0 }));
  timed.forEach((row, n) => {
    const bar = bars[Math.floor(seconds[n] / step)];
    bar.value += 60 / step;
    bar.part += isFailing(row) ? 60 / step : 0;
  });
  bars.forEach((bar, n) => (bar.title = `${clock(n * step)}: ${number(bar.value)} a minute`));
  const label = `${plural(timed.length, "URL")} in ${span < 120 ? plural(span, "second") : plural(span / 60, "minute")}`;
  return card(
    "URLs checked per minute",
    barChart(bars, { label, from: clock(0), to: `${clock(span)} UTC` }),
    el("p", { class: "quiet" }, `${label}. The failing share is red.`),
  );
}
