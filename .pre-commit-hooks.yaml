- id: linkcheck
  name: linkcheck
  description: Check the links between a repository's files, without the network
  entry: linkcheck audit --offline
  args: [.]
  language: python
  # Moving or deleting one file breaks links in others, so the whole tree is read.
  pass_filenames: false
  always_run: true
