// Forms and small parts that several views share.

const field = (label, attributes) => el("label", {}, label, el("input", attributes));
const when = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
const failing = (job) => job.counts.broken + job.counts.unreachable;
const jobLink = (job, text = job.id) => el("a", { href: `#/jobs/${job.id}` }, text);
const action = (label, work) => el("button", { type: "button", onclick: () => work().catch(complain) }, label);

function table(headings, rows) {
  const head = el("thead", {}, el("tr", {}, headings.map((heading) => el("th", { scope: "col" }, heading))));
  const body = el("tbody", {}, rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell)))));
  return el("div", { class: "scroll" }, el("table", {}, head, body));
}

// Redrawing takes the keyboard's focus away, so it is done only when the data has changed.
function redrawIfChanged(node, data, build) {
  const drawn = JSON.stringify(data);
  if (node.drawn !== drawn) redraw(node, build());
  node.drawn = drawn;
}

function form(label, children, onSubmit) {
  const problem = el("p", { class: "notice", role: "alert", hidden: true });
  const button = el("button", { class: "primary" }, label);
  async function submit(event) {
    event.preventDefault();
    [button.disabled, problem.hidden] = [true, true];
    try {
      await onSubmit(new FormData(event.target));
    } catch (error) {
      [problem.textContent, problem.hidden] = [error.message, false];
    }
    button.disabled = false;
  }
  return el("form", { onsubmit: submit }, children, problem, button);
}

// Asks what to check, and posts it with the `extra` fields to `resource`.
function inputForm(resource, label, extra, onDone) {
  const file = el("input", { type: "file", name: "file", multiple: true, required: true });
  const panes = {
    "Paste URLs": el("label", {}, "URLs, one a line", el("textarea", { name: "urls", rows: 5, required: true, spellcheck: "false" })),
    "Upload a file": el("div", { class: "fields" }, el("label", {}, "Drop a spreadsheet or list here", file), field("Column of URLs, if several have some", { name: "column" })),
    "Audit a site": el("div", { class: "fields" }, field("Start URL", { name: "site", required: true, placeholder: "https://example.com/" }),
      el("label", { class: "check" }, el("input", { type: "checkbox", name: "internal_only" }), "Skip links to other sites")),
  };
  const [pasting, uploading] = Object.keys(panes);
  const pane = el("div", {}, panes[pasting]);
  const choice = (name) =>
    el("label", {}, el("input", { type: "radio", name: "kind", value: name, checked: name === pasting, onchange: () => redraw(pane, panes[name]) }), name);
  const options = el("details", {}, el("summary", {}, "Options"), el("div", { class: "fields" },
    field("Skip URLs that match (regex)", { name: "exclude" }),
    field("Skip statuses", { name: "ignore_status", placeholder: "403,500-599" }),
    field("Most requests a second per host", { name: "host_rate", type: "number", min: 0, step: "any" })));
  const choices = el("fieldset", { class: "row", "aria-label": "What to check" }, Object.keys(panes).map(choice));
  const built = form(label, [choices, pane, extra, options], async (data) => onDone(await send(resource, data)));
  return fill(built, {
    ondragover(event) {
      event.preventDefault();
      built.classList.add("dragging");
    },
    ondragleave: () => built.classList.remove("dragging"),
    ondrop(event) {
      built.classList.remove("dragging");
      if (!event.dataTransfer.files.length) return;
      event.preventDefault();
      choices.querySelector(`[value="${uploading}"]`).click();
      file.files = event.dataTransfer.files;
    },
  }, []);
}

function send(resource, data) {
  const filled = (names) => Object.fromEntries(names.filter((name) => data.get(name)).map((name) => [name, data.get(name)]));
  const options = filled(["exclude", "ignore_status", "host_rate", "internal_only"]);
  const fields = filled(["name", "cron", "timezone", "column"]);
  if (data.has("site")) return post(resource, { json: { ...fields, options, sites: [data.get("site")] } });
  // Pasted text goes as a file, so that it is read as any list is: comments, columns and all.
  const body = new FormData();
  const files = data.has("urls") ? [new File([data.get("urls")], "pasted list")] : data.getAll("file");
  for (const file of files) body.append("file", file);
  for (const [name, value] of Object.entries({ ...fields, options: JSON.stringify(options) })) body.append(name, value);
  return post(`${resource}/upload`, { body });
}
