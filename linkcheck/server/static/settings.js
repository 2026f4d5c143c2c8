// The form that adds a schedule, or changes one.

const LISTED_OPTIONS = ["notify", "owner", "exclude"]; // one entry a line
const SINGLE_OPTIONS = ["title", "confirm_after", "ignore_status", "host_rate"];

const sitePath = (name) => `schedules/${encodeURIComponent(name)}`;
const openSite = ({ name }) => (location.hash = `#/sites/${name}`);

// `settings` are those of the schedule `name`. Without a name, the form adds one.
function scheduleForm(name, settings, onDone) {
  const shown = (option) => [settings[option] ?? []].flat().map((each) => String(each).replace(/^mailto:/, "")).join(LISTED_OPTIONS.includes(option) ? "\n" : ",");
  const lines = (label, option, placeholder) =>
    el("label", { class: "wide" }, label, el("textarea", { name: option, rows: Math.max(shown(option).split("\n").length + 1, 2), placeholder, spellcheck: "false" }, shown(option)));
  const single = (label, option, more) => field(label, { name: option, value: shown(option), ...more });
  const fields = [
    el("div", { class: "fields" },
      !name && field("Name", { name: "name", required: true, placeholder: "weekly-audit" }),
      single("Title, for reports and messages (optional)", "title")),
    timingFields(settings),
    lines("Who is told: a mail address or a chat service's URL, one a line", "notify", "editor@example.com"),
    el("details", {}, el("summary", {}, "Options"), el("div", { class: "fields" },
      lines("Owners of pages: a regex and an address", "owner", "/blog/ writer@example.com"),
      lines("Skip URLs that match (regex)", "exclude"),
      single("Look again at a failure after", "confirm_after", { placeholder: "1h" }),
      single("Skip statuses", "ignore_status", { placeholder: "403,500-599" }),
      single("Most requests a second per host", "host_rate", { type: "number", min: 0, step: "any" }))),
  ];
  async function save(data) {
    const typed = (option) => data.get(option).replaceAll("\r", "").trim();
    // Only what was edited is sent, so that a form that was open for long undoes no other change.
    const edited = [...LISTED_OPTIONS, ...SINGLE_OPTIONS].filter((option) => typed(option) !== shown(option));
    const valueOf = (option) => (LISTED_OPTIONS.includes(option) ? typed(option).split(/\s*\n\s*/) : typed(option));
    const options = Object.fromEntries(edited.filter(typed).map((option) => [option, valueOf(option)]));
    const timing = { cron: cronOf(data), timezone: data.get("timezone") };
    if (!name) return onDone(await send("POST", "schedules", data, timing, options));
    const changed = Object.entries(timing).filter(([key, value]) => value !== settings[key]);
    const unset = edited.filter((option) => !typed(option));
    return onDone(await send("PATCH", sitePath(name), data, { ...Object.fromEntries(changed), unset }, options));
  }
  const kinds = [...(name ? [KEEPING] : []), AUDITING, UPLOADING, LINKING, PASTING];
  return inputForm(name ? "Save" : "Add schedule", kinds, fields, save);
}

function newSiteView(root) {
  const usual = { cron: "0 3 * * 1", timezone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  redraw(root, card("Add a site or list", scheduleForm(null, usual, openSite)));
  return async () => "stop";
}

function editSiteView(root, name) {
  return async () => {
    const settings = await get(`${sitePath(name)}/settings`);
    redraw(root, card(`Change ${name}`, el("p", { class: "quiet lead" }, "It keeps its history and its accepted findings."), scheduleForm(name, settings, openSite)));
    return "stop";
  };
}
