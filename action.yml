name: lore
description: Pull the sessions that your team shares, verify notes, and explain a pull request.
branding:
  icon: book-open
  color: purple

inputs:
  push:
    description: >-
      Publish the attributions in refs/lore/attributions. Needs `contents: write`, and is ignored
      for pull requests.
    default: "false"
  fail-on:
    description: Passed to `lore review --fail-on`, for example `constraint`.
    default: ""
  allow-broken-anchors:
    description: Report broken notes, anchors and links without failing.
    default: "false"
  comment:
    description: >-
      Keep one comment on the pull request up to date, and annotate its diff. Needs
      `pull-requests: write`. A fork's pull request gets the annotations and the job's summary.
    default: "false"
  token:
    description: Writes the comment.
    default: ${{ github.token }}
  cache:
    description: Keep the index between runs.
    default: "true"

outputs:
  review:
    description: For a pull request, the path of its review in Markdown.
    value: ${{ steps.review.outputs.file }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - id: install
      name: Install lore
      shell: bash
      # Away from the checkout, so that Python imports nothing from a pull request.
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv lore-venv
        programs=bin
        if [ "$RUNNER_OS" = Windows ]; then programs=Scripts; fi
        "lore-venv/$programs/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        mkdir -p lore-bin
        cp "lore-venv/$programs"/lore* lore-bin/
        echo "$RUNNER_TEMP/lore-bin" >> "$GITHUB_PATH"

    - name: Cache the index
      if: inputs.cache == 'true'
      uses: actions/cache@v5
      with:
        path: |
          .git/lore
          .lore/lore.db*
        key: lore-${{ runner.os }}-${{ github.sha }}
        restore-keys: lore-${{ runner.os }}-

    - id: ci
      name: Pull, match and verify
      shell: bash
      env:
        PUSH: ${{ inputs.push }}
        ALLOW_BROKEN: ${{ inputs.allow-broken-anchors }}
        BASE: ${{ github.event.pull_request.base.sha }}
      run: |
        command=(lore-why ci)
        if [ "$PUSH" = true ] && [ -z "$BASE" ]; then command+=(--push); fi
        if [ "$ALLOW_BROKEN" = true ]; then command+=(--allow-broken-anchors); fi
        # Names in a shared record or a note must not be read as commands to the runner.
        resume="lore-$RANDOM$RANDOM$RANDOM$RANDOM"
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT
        "${command[@]}" 2>&1

    - id: review
      name: Explain the pull request
      if: ${{ !cancelled() && github.event.pull_request }}
      shell: bash
      env:
        BASE: ${{ github.event.pull_request.base.sha }}
        HEAD: ${{ github.event.pull_request.head.sha }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        file="$RUNNER_TEMP/lore-review.md"
        echo "file=$file" >> "$GITHUB_OUTPUT"
        command=(lore-why review "$BASE..$HEAD" --format markdown --shared-only)
        if [ -n "$FAIL_ON" ]; then command+=(--fail-on "$FAIL_ON"); fi
        status=0
        "${command[@]}" > "$file" || status=$?
        cat "$file" >> "$GITHUB_STEP_SUMMARY"
        exit "$status"

    - id: comment
      name: Comment on the pull request
      if: ${{ !cancelled() && github.event.pull_request && inputs.comment == 'true' }}
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      run: lore-why pr-comment
