// The top of a report: totals, changes, causes and worst hosts. A click calls `pick` with the filter to show.

const EXPLAINED = {
  broken: "Dead, with evidence",
  unreachable: "Failed on every try",
  blocked: "A person may see it",
  unknown: "Could not be checked",
  ok: "Working",
  skipped: "Left out on purpose",
};
// For each value of a row's `change`: the key of its count, and its label.
const CHANGES = {
  new: { key: "newly_broken", label: "newly broken" },
  still: { key: "still_broken", label: "still broken" },
  fixed: { key: "fixed", label: "fixed" },
};

// `accepted` has the job's number of accepted links for each verdict. It is needed only where `overview` is of a selection.
function drawOverview(root, { job, overview, meanings, accepted }, pick) {
  const { matching, open, changes } = overview;
  const acceptedAs = (verdict) => (accepted ? (accepted[verdict] ?? 0) : matching[verdict] - open[verdict]);
  const causes = ranking(overview.causes, (reason) => meanings[reason], (reason) => pick({ show: "problems", reason }));
  const hosts = ranking(overview.hosts, (host) => host, (host) => pick({ show: "failing", search: `host:${host}` }));
  const cards = [changes && changesCard(changes, pick), lookCard(open, pick), matching.accepted > 0 && acceptedCard(matching.accepted, pick)].filter(Boolean);
  redraw(
    root,
    el("div", { class: "tiles" }, VERDICTS.map((verdict) => tile(verdict, job.counts[verdict], acceptedAs(verdict), pick))),
    cards.length > 0 && el("div", { class: "columns" }, cards),
    el("div", { class: "columns" }, card("Causes", causes), card("Worst hosts", hosts)),
  );
}

function tile(verdict, total, accepted, pick) {
  const count = total - accepted;
  return el(
    "button",
    { class: `tile ${verdict}${count ? "" : " none"}`, type: "button", "data-key": verdict, onclick: () => pick({ show: verdict }) },
    el("strong", {}, number(count)),
    el("span", {}, verdict),
    el("small", {}, EXPLAINED[verdict]),
    accepted > 0 && el("small", { class: "acceptance" }, `+ ${number(accepted)} accepted`),
  );
}

function changesCard(changes, pick) {
  const button = ([kind, { key, label }]) =>
    el("button", { class: `change ${key}`, type: "button", "data-key": kind, onclick: () => pick({ show: kind }) },
      el("strong", {}, number(changes[key])), ` ${label}`);
  const run = changes.old_at ? `run of ${dayOf(changes.old_at)} at ${changes.old_at.slice(11, 16)} UTC` : "last run";
  return card(`Since the ${run}`, el("div", { class: "row" }, Object.entries(CHANGES).map(button)));
}

// What no tile counts apart.
function lookCard(open, pick) {
  const counts = WORTH_A_LOOK.map((key) => [key, open[key]]);
  const button = ([key, count]) =>
    el("button", { class: "change skipped", type: "button", "data-key": key, onclick: () => pick({ show: key }) },
      el("strong", {}, number(count)), ` ${SHOWN[key].toLowerCase()}`);
  const buttons = counts.filter(([, count]) => count).map(button);
  return buttons.length > 0 && card("Worth a look", el("div", { class: "row" }, buttons));
}

function acceptedCard(count, pick) {
  const button = el("button", { class: "change skipped", type: "button", "data-key": "accepted", onclick: () => pick({ show: "accepted" }) },
    el("strong", {}, number(count)), " accepted");
  return card("Known, and shown apart", el("div", { class: "row" }, button));
}

function ranking({ top, more }, labelOf, onPick) {
  if (!top.length) return el("p", { class: "quiet" }, "None.");
  const entry = ({ key, verdict, count }) =>
    el("li", {}, el("button", { type: "button", "data-key": key, onclick: () => onPick(key) },
      el("span", {}, labelOf(key)), el("b", {}, number(count)), meter(count / top[0].count, verdict)));
  return [el("ul", { class: "ranking" }, top.map(entry)), more > 0 && el("p", { class: "quiet" }, `and ${number(more)} more`)];
}

function speedCard(job, { speed }) {
  const start = Date.parse(job.created_at);
  const span = speed.reduce((most, [second]) => Math.max(most, second), 0) + 1;
  const step = [1, 2, 5, 10, 30, 60].find((each) => span / each <= 40) ?? 60 * Math.ceil(span / 2400);
  const clock = (offset) => new Date(start + offset * 1000).toISOString().slice(11, step < 60 ? 19 : 16);
  const bars = Array.from({ length: Math.ceil(span / step) }, () => ({ value: 0, part: 0 }));
  for (const [second, hasFailed, count] of speed) {
    const bar = bars[Math.floor(second / step)];
    bar.value += (60 * count) / step;
    bar.part += hasFailed ? (60 * count) / step : 0;
  }
  bars.forEach((bar, n) => (bar.title = `${clock(n * step)}: ${number(bar.value)} a minute`));
  const label = `${plural(speed.reduce((sum, [, , count]) => sum + count, 0), "URL")} in ${span < 120 ? plural(span, "second") : plural(span / 60, "minute")}`;
  const chart = barChart(bars, { label, from: clock(0), to: `${clock(span)} UTC` });
  return el("div", { class: "speed" }, card("URLs checked per minute", chart, el("p", { class: "quiet" }, `${label}. The failing share is red.`)));
}
