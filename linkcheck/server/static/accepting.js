// Accepting a schedule's findings. They keep their verdict, but no longer fail its runs.

// Accepts the findings for `urls`, or all failing ones if `urls` is empty.
function askToAccept(job, urls, onDone) {
  const fields = [
    el("p", { class: "url" }, urls[0] ?? `All ${plural(failing(job), "failing link")}`),
    el("p", { class: "quiet" }, "It is still checked, and counts again if a further page links to it."),
    field("Note", { name: "note", maxlength: 2000, placeholder: "Why it may stay" }),
    field("Last day (optional)", { name: "until", type: "date" }),
  ];
  async function accept(data) {
    await post(`schedules/${job.schedule}/accepted`, { json: { job: job.id, urls, note: data.get("note"), until: data.get("until") || null } });
    dialog.close();
    onDone();
  }
  const dialog = el("dialog", { "aria-label": "Accept", onclose: () => dialog.remove() },
    el("h2", {}, `Accept for ${job.schedule}`), form("Accept", fields, accept, action("Cancel", async () => dialog.close())));
  document.body.append(dialog);
  dialog.showModal();
}

function acceptanceButton(job, row, onDone) {
  if (!job?.schedule || job.state !== "done" || !(row.accepted || needsAttention(row))) return null;
  async function withdraw() {
    await request(`schedules/${job.schedule}/accepted?url=${encodeURIComponent(row.url)}`, { method: "DELETE" });
    onDone();
  }
  const button = row.accepted ? action("Withdraw", withdraw) : action("Accept…", async () => askToAccept(job, [row.url], onDone));
  return fill(button, { class: "small", "data-key": `accept ${row.url}` }, []);
}
