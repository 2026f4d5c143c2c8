// The links that open one schedule to a client, and nothing else.

function sharingCard(name) {
  const [list, made] = [el("div"), el("div")];
  async function refresh() {
    const keys = (await get("keys")).filter((key) => key.schedules.includes(name));
    redrawIfChanged(list, keys, () => keys.length > 0 && el("ul", { class: "plain" }, keys.map(entry)));
  }
  function entry({ id, label, may_accept, created_at }) {
    async function revoke() {
      if (!confirm(`Revoke the link for ${label || id}?`)) return;
      await request(`keys/${id}`, { method: "DELETE" });
      redraw(made);
      await refresh();
    }
    return el("li", { class: "row spread" },
      el("span", {}, label || id, el("small", {}, `May read${may_accept ? " and accept" : ""} · made ${when(created_at)}`)),
      fill(action("Revoke", revoke), { class: "small", "data-key": id }, []));
  }
  async function share(data) {
    const { key } = await post("keys", { json: { schedules: [name], label: data.get("label"), may_accept: data.has("may_accept") } });
    const value = new URL(`#/share/${key}`, location.href).href;
    redraw(made, field("Copy this link now: it is not shown again", { readonly: true, value, onfocus: ({ target }) => target.select() }));
    made.querySelector("input").focus();
    await refresh();
  }
  const fields = [field("For whom", { name: "label", required: true, maxlength: 100 }), checkbox("They may accept findings", { name: "may_accept" })];
  const lead = el("p", { class: "quiet lead" }, "Whoever has a link sees this site's findings, and no other's.");
  return { refresh, node: card("Sharing", lead, list, form("Make a link", fields, share), fill(made, { class: "looked-up" }, [])) };
}
