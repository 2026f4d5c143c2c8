// A link's history. A spell is a stretch of checks with the same outcome: `{verdict, reason, first, last, checks}`.

const checksIn = (spells) => spells.reduce((sum, spell) => sum + spell.checks, 0);
const plainFold = (summary, build) => el("details", {}, el("summary", {}, summary), build());

// A strip of the spells, oldest first, which opens to the same in words. A table passes a `fold` that remembers being open.
function timeline(spells, meanings, fold = plainFold) {
  if (!spells?.length) return null;
  const days = ({ first, last }) => [...new Set([dayOf(first), dayOf(last)])].join(" to ");
  const outcome = ({ reason, checks }) => `${meanings[reason] ?? reason} · ${plural(checks, "check")}`;
  function segment(spell) {
    const node = el("span", { class: spell.verdict, title: `${days(spell)}: ${outcome(spell)}` });
    node.style.flexGrow = Math.sqrt(spell.checks); // so that a long spell does not squeeze out the short ones
    return node;
  }
  const worked = checksIn(spells.filter((spell) => spell.verdict === "ok"));
  const summary = [
    `Worked in ${number(worked)} of ${plural(checksIn(spells), "check")}`,
    el("span", { class: "strip", "aria-hidden": "true" }, spells.map(segment)),
  ];
  const entry = (spell) => el("li", {}, badge(spell.verdict), dated(` ${days(spell)}`), el("small", {}, outcome(spell)));
  return fill(fold(summary, () => el("ol", {}, spells.map(entry))), { class: "timeline" }, []);
}
