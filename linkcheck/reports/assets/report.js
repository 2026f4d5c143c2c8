{
  const read = (id) => JSON.parse(document.getElementById(id).textContent);
  const { job, meanings, changes, accepted, isFiltered } = read("about");
  const rows = read("rows");
  // The report has a row for each unchecked URL too, so count those as unknown.
  job.counts.unknown += job.total - job.finished;
  const listed = [...rows, ...(changes?.removed ?? []).map(removedRow)];
  const overview = overviewOf(job, listed, changes);
  const findings = new ReportFindings(document.getElementById("findings"), meanings, listed, changes?.new_pages);
  findings.offer(overview);
  if (isFiltered) findings.shown.value = "all";
  findings.draw(0);
  drawOverview(document.getElementById("overview"), { job, overview, meanings, accepted }, (filter) => findings.show(filter));
  redraw(document.getElementById("speed"), !isFiltered && speedCard(job, overview));
}
