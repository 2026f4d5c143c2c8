{
  const read = (id) => JSON.parse(document.getElementById(id).textContent);
  const { job, meanings, changes, accepted, isFiltered } = read("about");
  const rows = read("rows");
  // The report has a row for each unchecked URL too, so count those as unknown.
  job.counts.unknown += job.total - job.finished;
  const findings = new Findings(document.getElementById("findings"), meanings);
  findings.setRows([...rows, ...(changes?.removed ?? []).map(removedRow)], changes?.new_pages);
  if (isFiltered) {
    findings.shown.value = "all";
    findings.draw(0);
  }
  drawOverview(document.getElementById("overview"), { job, rows, meanings, changes, accepted }, (filter) => findings.show(filter));
  redraw(document.getElementById("speed"), !isFiltered && speedCard(job, rows));
}
