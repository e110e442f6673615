name: presync
description: Check a GitOps repository as Argo CD or Flux would build it, and show what a change does
branding: { icon: check-circle, color: blue }

inputs:
  args:
    description: The apps to check and any other options of "plugin check", as words
    default: --fleet
  policy:
    description: The platform policy. Default is PRESYNC_POLICY, or the repository's .presync/
    default: ""
  fail-on:
    description: Fail for "any" error, or only for those that are "new"
    default: any
  base:
    description: The commit to compare with. Default is the one before a push, or the base that a pull request is merged into
    default: ${{ github.event_name == 'push' && github.event.before || '' }}
  comment:
    description: Keep the change's summary in a comment on the pull request, which needs "pull-requests write"
    default: "false"
  token:
    description: For the comment
    default: ${{ github.token }}
  working-directory:
    description: Where the repository is checked out
    default: .

outputs:
  report:
    description: The path of the HTML report
    value: ${{ runner.temp }}/presync/report.html

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 24

    - name: Install presync
      shell: bash
      run: |
        (cd "$GITHUB_ACTION_PATH" && npm ci --no-audit --no-fund)
        mkdir -p "$RUNNER_TEMP/presync/bin"
        ln -sf "$GITHUB_ACTION_PATH/dist/plugin.cjs" "$RUNNER_TEMP/presync/bin/plugin"
        echo "$RUNNER_TEMP/presync/bin" >> "$GITHUB_PATH"

    - name: Check
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Through the environment, so that no input is run as a command.
      env:
        ARGS: ${{ inputs.args }}
        POLICY: ${{ inputs.policy }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASE: ${{ inputs.base }}
      run: |
        out=$RUNNER_TEMP/presync
        mkdir -p "$out"
        if [ -n "$POLICY" ]; then export PRESYNC_POLICY=$POLICY; fi
        # A pull request is checked out as a merge, whose first parent is its base. A new branch has only zeros before it.
        if [ -z "${BASE//0/}" ]; then BASE=$(git cat-file commit HEAD | sed -n '2s/^parent //p'); fi

        verdict=0
        plugin check $ARGS --format github || verdict=$?
        if [ "$verdict" -gt 1 ]; then exit "$verdict"; fi
        plugin check $ARGS --format html > "$out/report.html" || [ $? -eq 1 ]
        if [ -z "$BASE" ]; then exit "$verdict"; fi

        if ! git cat-file -e "$BASE^{commit}" 2> /dev/null; then
          git fetch --quiet --depth=1 origin "$BASE"
          BASE=$(git rev-parse FETCH_HEAD)
        fi
        verdict=0
        plugin diff $ARGS --base "$BASE" --fail-on "$FAIL_ON" --format markdown > "$out/diff.md" || verdict=$?
        cat "$out/diff.md" >> "$GITHUB_STEP_SUMMARY"
        if [ "$verdict" -le 1 ]; then echo "compared=true" >> "$GITHUB_OUTPUT"; fi
        exit "$verdict"

    - name: Comment
      # The token of a pull request from a fork cannot write.
      if: >-
        ${{ !cancelled() && inputs.comment == 'true' && steps.check.outputs.compared &&
        github.event.pull_request.head.repo.full_name == github.repository }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        GH_REPO: ${{ github.repository }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/presync/diff.md" --edit-last --create-if-none
