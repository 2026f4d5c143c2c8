// When a schedule runs, picked and shown without cron. The custom choice keeps any other expression.

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const LAST_DAY_OF_EVERY_MONTH = 28;
const SHORTHANDS = { "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *" };

function timingOf(cron) {
  const [, minute, hour, day, weekday] = /^(\d\d?) (\d\d?) (\*|\d\d?) \* (\*|[0-7])$/.exec(SHORTHANDS[cron] ?? cron) ?? [];
  const usual = { every: "custom", weekday: 1, day: 1, time: "03:00" };
  if (!minute || (day !== "*" && weekday !== "*") || day > LAST_DAY_OF_EVERY_MONTH) return usual;
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (weekday !== "*") return { ...usual, every: "week", weekday: weekday % 7, time };
  return day === "*" ? { ...usual, every: "day", time } : { ...usual, every: "month", day: Number(day), time };
}

function cronOf(data) {
  if (data.get("every") === "custom") return data.get("cron");
  const [hour, minute] = data.get("time").split(":").map(Number);
  return `${minute} ${hour} ${data.get("day") ?? "*"} * ${data.get("weekday") ?? "*"}`;
}

function timingInWords({ cron, timezone }) {
  const { every, weekday, day, time } = timingOf(cron);
  const days = { day: "Every day", week: `Every ${WEEKDAYS[weekday]}`, month: `On day ${day} of every month` }[every];
  return `${days ? `${days} at ${time}` : `At “${cron}”`} (${timezone})`;
}

function timingFields({ cron, timezone }) {
  const { every, weekday, day, time } = timingOf(cron);
  const at = field("At", { name: "time", type: "time", required: true, value: time });
  const details = {
    week: [chooser("On", { name: "weekday" }, [1, 2, 3, 4, 5, 6, 0].map((n) => [n, WEEKDAYS[n]]), weekday), at],
    day: [at],
    month: [field("On day", { name: "day", type: "number", required: true, min: 1, max: LAST_DAY_OF_EVERY_MONTH, value: day }), at],
    custom: [field("Cron expression", { name: "cron", required: true, value: cron })],
  };
  const chosen = el("div", { class: "contents" }, details[every]);
  const choices = [["week", "Every week"], ["day", "Every day"], ["month", "Every month"], ["custom", "Custom"]];
  const zones = el("datalist", { id: "zones" }, Intl.supportedValuesOf("timeZone").map((zone) => el("option", { value: zone })));
  return el("div", { class: "fields" },
    chooser("How often", { name: "every", onchange: ({ target }) => redraw(chosen, details[target.value]) }, choices, every),
    chosen,
    field("Time zone", { name: "timezone", required: true, value: timezone, list: "zones" }),
    zones);
}
