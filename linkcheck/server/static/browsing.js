// A job's findings. The server selects them, and the tab holds only the few pages around the one that is shown.

const ENTRIES_HELD = 4 * PAGE_SIZE;

const findingsOf = (id, selection) => get(`jobs/${encodeURIComponent(id)}/findings?${new URLSearchParams(selection)}`);

class JobFindings extends Findings {
  held = null; // the server's last answer, with the `query` that it is for
  isAsking = false;
  generation = 0; // rises when the job's results have changed

  constructor(root, id, actionsOf) {
    super(root, MEANINGS, actionsOf);
    this.id = id;
  }

  reload() {
    this.generation += 1;
    return this.draw(this.page);
  }

  query() {
    const offset = Math.floor((Math.max(this.page, 0) * PAGE_SIZE) / ENTRIES_HELD) * ENTRIES_HELD;
    return { ...this.selection(), offset, limit: ENTRIES_HELD, generation: this.generation };
  }

  // One request at a time, so that typing does not queue a search for each letter.
  async draw(page) {
    this.page = page;
    if (!this.overview || this.isAsking) return;
    [this.isAsking, this.table.ariaBusy] = [true, "true"];
    try {
      while (JSON.stringify(this.query()) !== JSON.stringify(this.held?.query)) {
        const query = this.query();
        this.held = { ...(await findingsOf(this.id, query)), query };
        this.page = Math.min(this.page, Math.max(Math.ceil(this.held.total / PAGE_SIZE) - 1, 0));
      }
      const { query, entries } = this.held;
      this.paint(query, this.page, this.held, (first, most) => (this.folds.allOpen ? entries : entries.slice(first - query.offset).slice(0, most)));
    } catch (error) {
      this.held = null;
      complain(error);
    } finally {
      [this.isAsking, this.table.ariaBusy] = [false, "false"];
    }
  }
}
