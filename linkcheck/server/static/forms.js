// Forms and small parts that several views share.

const field = (label, attributes) => el("label", {}, label, el("input", attributes));
const checkbox = (label, attributes) => el("label", { class: "check" }, el("input", { type: "checkbox", ...attributes }), label);
const chooser = (label, attributes, choices, chosen) =>
  el("label", {}, label, el("select", attributes, choices.map(([value, text]) => el("option", { value, selected: value === chosen }, text))));
const when = (time, timeZone) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone });
const failing = (job) => job.counts.broken + job.counts.unreachable - job.accepted;
// Whether a run checked so little that its count of failures is meaningless.
// The same rule as `JobStatus.saw_little`.
const sawLittle = ({ incomplete, counts, total }) =>
  incomplete || 2 * counts.unknown > total || counts.blocked >= Math.max(9 * (counts.ok + counts.broken + counts.unreachable), 1);
const jobLink = (job, text = job.id) => el("a", { href: `#/jobs/${job.id}` }, text);
const action = (label, work) => el("button", { type: "button", onclick: oneAtATime(() => work().catch(complain)) }, label);

const DOUBLE_CLICK_MS = 500;

// Wraps a handler so that a double click runs it once, even if the server answers between the two clicks.
// If `work` returns false it did nothing, and can be run again at once.
function oneAtATime(work) {
  let isBusy = false;
  return async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    if ((await work(event)) === false) isBusy = false;
    else setTimeout(() => (isBusy = false), DOUBLE_CLICK_MS);
  };
}

function table(headings, rows) {
  const head = el("thead", {}, el("tr", {}, headings.map((heading) => el("th", { scope: "col" }, heading))));
  const body = el("tbody", {}, rows.map((cells) => el("tr", {}, cells.map((cell, n) => el("td", { "data-heading": headings[n] }, cell)))));
  return el("div", { class: "listing" }, el("table", {}, head, body));
}

// Redrawing clears the user's text selection, so redraw only when the data has changed.
function redrawIfChanged(node, data, build) {
  const drawn = JSON.stringify(data);
  if (node.drawn !== drawn) redraw(node, build());
  node.drawn = drawn;
}

function form(label, children, onSubmit, otherButton) {
  const problem = el("p", { class: "notice", role: "alert", hidden: true });
  const button = el("button", { class: "primary" }, label);
  async function submit(event) {
    [button.ariaDisabled, problem.hidden] = ["true", true];
    try {
      await onSubmit(new FormData(event.target));
    } catch (error) {
      redraw(problem, error.message, error.link && [" ", error.link]);
      problem.hidden = false;
    }
    button.ariaDisabled = "false";
    return problem.hidden;
  }
  return el("form", { onsubmit: oneAtATime(submit) }, children, problem, el("div", { class: "row" }, button, otherButton));
}
