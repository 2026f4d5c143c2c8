// Accepting a schedule's findings. They keep their verdict, but no longer fail its runs.

// Accepts the findings for `urls`, or all failing ones if `urls` is empty. It offers to accept the URLs `alike` too.
function askToAccept(job, urls, alike = []) {
  const fields = [
    el("p", { class: "url" }, urls[0] ?? `All ${plural(failing(job), "failing link")}`),
    alike.length > 0 && checkbox(`And ${number(alike.length)} more with the same cause`, { name: "alike" }),
    el("p", { class: "quiet" }, "It is still checked, and counts again if a further page links to it."),
    field("Note", { name: "note", maxlength: 2000, placeholder: "Why it may stay" }),
    field("Last day (optional)", { name: "until", type: "date" }),
  ];
  async function accept(data) {
    const chosen = data.has("alike") ? [...urls, ...alike] : urls;
    await post(`schedules/${job.schedule}/accepted`, { json: { job: job.id, urls: chosen, note: data.get("note"), until: data.get("until") || null } });
    dialog.close();
  }
  const dialog = el("dialog", { "aria-label": "Accept", onclose: () => dialog.remove() },
    el("h2", {}, `Accept for ${job.schedule}`), form("Accept", fields, accept, action("Cancel", async () => dialog.close())));
  view.append(dialog); // so that it goes when the view does
  dialog.showModal();
}

// The other links of a row's group that need attention.
async function linksLike(job, { url, reason, group }) {
  const urls = [];
  while (group) {
    const { entries, total, unread } = await findingsOf(job.id, { reason, group, by: "link", offset: urls.length, limit: 1000 });
    if (!unread) urls.push(...entries.map(({ row }) => row.url));
    if (!unread && urls.length >= total) break;
  }
  return urls.filter((each) => each !== url);
}

function acceptanceButton(job, row) {
  if (!rights.may_accept || !job?.schedule || job.state !== "done" || !(row.accepted || needsAttention(row))) return null;
  const withdraw = () => request(`schedules/${job.schedule}/accepted?url=${encodeURIComponent(row.url)}`, { method: "DELETE" });
  const accept = async () => askToAccept(job, [row.url], await linksLike(job, row));
  const button = row.accepted ? action("Withdraw", withdraw) : action("Accept…", accept);
  return fill(button, { class: "small", "data-key": `accept ${row.url}` }, []);
}
