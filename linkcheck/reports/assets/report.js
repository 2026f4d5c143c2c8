{
  const read = (id) => JSON.parse(document.getElementById(id).textContent);
  const { job, meanings, changes } = read("about");
  const rows = read("rows");
  const findings = new Findings(document.getElementById("findings"), meanings);
  findings.setRows([...rows, ...(changes?.removed ?? []).map(removedRow)]);
  drawOverview(document.getElementById("overview"), { job, rows, meanings, changes }, (filter) => findings.show(filter));
}
