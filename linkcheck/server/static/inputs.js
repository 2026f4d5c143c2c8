// The form that asks what to check: pasted URLs, files, or a site.

// Builds a form that posts the input, with the `extra` fields, to `resource`.
function inputForm(resource, label, extra, onDone) {
  const picker = el("div", { class: "picker" });
  const file = el("input", { type: "file", name: "file", multiple: true, required: true, onchange: () => offerColumns(picker, file) });
  const panes = {
    "Paste URLs": el("label", {}, "URLs, one a line", el("textarea", { name: "urls", rows: 5, required: true, spellcheck: "false" })),
    "Upload a file": el("div", { class: "picker" }, el("label", {}, "Drop a spreadsheet or list here", file), picker),
    "Audit a site": el("div", { class: "fields" }, field("Start URL", { name: "site", required: true, placeholder: "https://example.com/" }),
      checkbox("Skip links to other sites", { name: "internal_only" })),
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
      offerColumns(picker, file);
    },
  }, []);
}

async function offerColumns(picker, input) {
  const [files, body] = [[...input.files], new FormData()];
  redraw(picker);
  for (const file of files) body.append("file", file);
  // An unreadable file is reported later, when the form is submitted.
  const columns = await post("jobs/columns", { body }).catch(() => []);
  if (input.files[0] !== files[0] || !columns.length) return;
  const withUrls = columns.filter((column) => column.has_urls);
  const chooser = (label, name) =>
    el("label", {}, label, el("select", { name }, el("option", { value: "" }, "None"), columns.map((column) => el("option", { value: column.name }, column.name))));
  const isWorkbook = files.length === 1 && /\.xlsx$/i.test(files[0].name);
  redraw(picker,
    withUrls.length > 1
      ? el("fieldset", { class: "row" }, el("legend", {}, "Columns to check"), withUrls.map(({ name }) => checkbox(name, { name: "column", value: name })))
      : el("p", { class: "quiet" }, `The column “${withUrls[0]?.name}” holds the URLs.`),
    isWorkbook && checkbox("Hand this workbook back as the Excel report, with columns appended", { name: "keep_workbook" }),
    el("details", {}, el("summary", {}, "Redirect map"), el("div", { class: "fields" },
      chooser("Where each URL should end", "expect_column"),
      chooser("How each should answer", "expect_status_column"),
      field("Base URL, for bare paths", { name: "base_url", placeholder: "https://example.com/" }))));
}

// A used name with the same input gives the earlier job. The form then stays as it is filled in, and says so.
async function create(path, details) {
  const response = await request(path, { method: "POST", ...details });
  const made = await response.json();
  if (response.headers.has("X-Job-Existed")) throw Object.assign(new Error(made.notices[0]), { link: jobLink(made, "Open it") });
  return made;
}

function send(resource, data) {
  const filled = (names) => Object.fromEntries(names.filter((name) => data.get(name)).map((name) => [name, data.get(name)]));
  const options = filled(["exclude", "ignore_status", "host_rate", "internal_only", "base_url"]);
  const fields = filled(["name", "cron", "timezone", "expect_column", "expect_status_column", "keep_workbook"]);
  if (fields.name) fields.name = fields.name.trim().replace(/\s+/g, "-");
  if (data.has("site")) return create(resource, { json: { ...fields, options, sites: [data.get("site")] } });
  // Pasted text is uploaded as a file, so that the server parses it like any list, with comments and columns.
  const body = new FormData();
  const files = data.has("urls") ? [new File([data.get("urls")], "pasted list")] : data.getAll("file");
  for (const file of files) body.append("file", file);
  for (const column of data.getAll("column")) body.append("column", column);
  for (const [name, value] of Object.entries({ ...fields, options: JSON.stringify(options) })) body.append(name, value);
  return create(`${resource}/upload`, { body }).catch((error) => {
    error.message = inFormWords(error.message, data.has("urls"));
    throw error;
  });
}

// The server's messages name command-line flags. This names the form's controls instead.
function inFormWords(message, isPasted) {
  return message
    .replace("choose with --column", isPasted ? "paste one of them, or upload the file" : "tick the columns to check")
    .replace(" --column may be given several times.", "")
    .replace("--base-url", "a base URL, under “Redirect map”")
    .replace("--keep-workbook", "the report");
}
