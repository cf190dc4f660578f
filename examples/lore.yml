# Copy to .github/workflows/lore.yml. Replace OWNER/lore@COMMIT with the repository that you get
# lore from and a commit of it.
name: lore

on:
  # Not pull_request_target: this way a fork's pull request gets a read-only token and no secrets.
  pull_request:
  push:
    branches: [main]

permissions: {}

jobs:
  review:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      # For a comment and annotations, add `comment: true` and `pull-requests: write`.
      - uses: OWNER/lore@COMMIT
        with:
          fail-on: constraint

  # Pull requests start from the cache that this job saves.
  refresh:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency: lore-refresh
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      # To publish the attributions for other programs, add `push: true` and `contents: write`.
      - uses: OWNER/lore@COMMIT
