"""Writes a job's results in each report format. Start at `formats.write`, which maps a format to its module.

Every writer reads from a `source.Report`. CSV and XLSX share `grids`. The HTML report's scripts are in `assets/`.
"""
