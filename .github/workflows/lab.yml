# The agents change their formats without notice, so their latest releases are tried every week.
name: Lab

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  latest:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        client: [claude-code, codex, pi, gemini]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      # The lab gives the clients a network of their own, which Ubuntu allows only with this.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm run pnpm -- lab --client ${{ matrix.client }} --client-version latest
