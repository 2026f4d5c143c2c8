// The form that asks what to check: pasted URLs, files, a list at a URL, or a site.

const [PASTING, UPLOADING, LINKING, AUDITING, KEEPING] = ["Paste URLs", "Upload a file", "Read a list from a URL", "Audit a site", "Check the same"];

// Builds a form that offers these `kinds` of input, with the `extra` fields below them.
function inputForm(label, kinds, extra, onSubmit) {
  const picker = el("div", { class: "picker" });
  const file = el("input", { type: "file", name: "file", multiple: true, required: true, onchange: () => offerColumns(picker, file) });
  const panes = {
    [PASTING]: el("label", {}, "URLs, one a line", el("textarea", { name: "urls", rows: 5, required: true, spellcheck: "false" })),
    [UPLOADING]: el("div", { class: "picker" }, el("label", {}, "Drop a spreadsheet or list here", file), picker),
    [LINKING]: el("div", { class: "fields" }, field("The list's URL; it is read anew for each run", { name: "list", required: true, placeholder: "https://example.com/links.csv" }),
      field("Its column of URLs (optional)", { name: "column" })),
    [AUDITING]: el("div", { class: "fields" }, field("Start URL", { name: "site", required: true, placeholder: "https://example.com/" }),
      checkbox("Skip links to other sites", { name: "internal_only" })),
  };
  const pane = el("div", { class: "contents" }, panes[kinds[0]]);
  const choice = (name) =>
    el("label", {}, el("input", { type: "radio", name: "kind", value: name, checked: name === kinds[0], onchange: () => redraw(pane, panes[name]) }), name);
  const choices = el("fieldset", { class: "row", "aria-label": "What to check" }, kinds.map(choice));
  const built = form(label, [choices, pane, extra], onSubmit);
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
      choices.querySelector(`[value="${UPLOADING}"]`).click();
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
  const columnChooser = (label, name) => chooser(label, { name }, [["", "None"], ...columns.map((column) => [column.name, column.name])]);
  const isWorkbook = files.length === 1 && /\.xlsx$/i.test(files[0].name);
  redraw(picker,
    withUrls.length > 1
      ? el("fieldset", { class: "row" }, el("legend", {}, "Columns to check"), withUrls.map(({ name }) => checkbox(name, { name: "column", value: name })))
      : el("p", { class: "quiet" }, `The column “${withUrls[0]?.name}” holds the URLs.`),
    isWorkbook && checkbox("Hand this workbook back as the Excel report, with columns appended", { name: "keep_workbook" }),
    el("details", {}, el("summary", {}, "Redirect map"), el("div", { class: "fields" },
      columnChooser("Where each URL should end", "expect_column"),
      columnChooser("How each should answer", "expect_status_column"),
      field("Base URL, for bare paths", { name: "base_url", placeholder: "https://example.com/" }))));
}

// A used name with the same input gives the earlier job. The form then stays as it is filled in, and says so.
async function create(path, details) {
  const response = await request(path, details);
  const made = await response.json();
  if (response.headers.has("X-Job-Existed")) throw Object.assign(new Error(made.notices[0]), { link: jobLink(made, "Open it") });
  return made;
}

const filled = (data, names) => Object.fromEntries(names.filter((name) => data.get(name)).map((name) => [name, data.get(name)]));

// Sends the form's input to `resource`, with further fields and options.
function send(method, resource, data, moreFields, moreOptions) {
  const options = { ...filled(data, ["internal_only", "base_url"]), ...moreOptions };
  const column = data.getAll("column").filter(Boolean);
  const fields = { ...filled(data, ["name", "expect_column", "expect_status_column", "keep_workbook"]), ...(column.length && { column }), ...moreFields };
  if (fields.name) fields.name = fields.name.trim().replace(/\s+/g, "-");
  if (data.has("site")) fields.sites = [data.get("site")];
  if (data.has("list")) fields.lists = [data.get("list").trim()];
  if (!data.has("urls") && !data.has("file")) return create(resource, { method, json: { ...fields, options } });
  // Pasted text is uploaded as a file, so that the server parses it like any list, with comments and columns.
  const body = new FormData();
  const files = data.has("urls") ? [new File([data.get("urls")], "pasted list")] : data.getAll("file");
  for (const [name, values] of Object.entries({ file: files, ...fields, options: JSON.stringify(options) })) {
    for (const value of [values].flat()) body.append(name, value);
  }
  return create(`${resource}/upload`, { method, body }).catch((error) => {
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
