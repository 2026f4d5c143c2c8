name: linkcheck
description: Check the links in a repository or on a site, with annotations and a job summary
inputs:
  paths:
    description: Files, folders, globs or start URLs, one a line
    default: .
  offline:
    description: Check only the links between files
    default: "false"
  args:
    description: Further arguments of `linkcheck audit`, quoted as in a shell
    default: ""
  fail:
    description: Fail the step when a link is broken
    default: "true"
outputs:
  exit-code:
    description: 0 nothing is broken, 1 something is, 2 bad usage, 3 not finished
    value: ${{ steps.audit.outputs.exit-code }}
  report:
    description: The path of the JSON Lines report
    value: ${{ steps.audit.outputs.report }}
  sarif:
    description: The path of the SARIF report
    value: ${{ steps.audit.outputs.sarif }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        # The job's later steps keep their own Python. Ours is then told where its library is, in each step below,
        # since it finds that by itself only in the tool cache of GitHub's own runners.
        update-environment: false
    - name: Install linkcheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        extra=""
        # A config file may ask for rendering, but only one that is named.
        if [[ $INPUT_ARGS =~ --(render|config) || -n $LINKCHECK_RENDER$LINKCHECK_CONFIG ]]; then extra="[render]"; fi
        "$PYTHON" -m venv "$RUNNER_TEMP/linkcheck"
        "$RUNNER_TEMP/linkcheck/bin/pip" install --quiet "$GITHUB_ACTION_PATH$extra"
    - id: audit
      name: Check the links
      shell: bash
      # Inputs reach the script as variables, so that none is ever run as code.
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_OFFLINE: ${{ inputs.offline }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FAIL: ${{ inputs.fail }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        words=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then words+=("$path"); fi
        done <<<"$INPUT_PATHS"
        if [ "$INPUT_OFFLINE" = true ]; then words+=(--offline); fi
        further=$(xargs -r printf '%s\n' <<<"$INPUT_ARGS")
        while IFS= read -r word; do
          if [ -n "$word" ]; then words+=("$word"); fi
        done <<<"$further"
        report=$RUNNER_TEMP/linkcheck.jsonl sarif=$RUNNER_TEMP/linkcheck.sarif status=0
        "$RUNNER_TEMP/linkcheck/bin/linkcheck" audit "${words[@]}" --format github -o "$report" -o "$sarif" || status=$?
        printf '%s\n' "exit-code=$status" "report=$report" "sarif=$sarif" >>"$GITHUB_OUTPUT"
        if [ "$status" = 1 ] && [ "$INPUT_FAIL" != true ]; then status=0; fi
        exit "$status"
