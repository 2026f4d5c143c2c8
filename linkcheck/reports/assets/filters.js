// The filters for the findings, by verdict, warning or change.

const isProblem = (row) => !["ok", "skipped", "removed"].includes(row.verdict);
const needsAttention = (row) => isProblem(row) && !row.accepted;
const WORTH_A_LOOK = ["changed", "moved", "former"];
const SHOWN = {
  problems: "Needs attention",
  failing: "Broken or unreachable",
  ...Object.fromEntries(VERDICTS.map((verdict) => [verdict, `Only ${verdict}`])),
  warnings: "With warnings",
  flaky: "Flaky",
  changed: "Showing another page",
  moved: "With a new address",
  former: "Gone, and no longer linked",
  accepted: "Accepted",
  ...Object.fromEntries(Object.entries(CHANGES).map(([kind, { label }]) => [kind, `Change: ${label}`])),
  all: "Everything",
};
