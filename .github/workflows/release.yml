# Keeps a pull request open that turns the changesets into versions and changelogs.
# Merging it publishes, but only once the repository variable PUBLISH is "true" and the secret NPM_TOKEN is set.
name: Release

on:
  push:
    branches: [main]

concurrency: release

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  release:
    needs: ci
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
      id-token: write # for provenance
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          package-manager-cache: false
      - run: node tools/bootstrap.mjs build
      - uses: changesets/action@v1
        with:
          version: npm run pnpm -- release:version
          publish: ${{ vars.PUBLISH == 'true' && 'npm run pnpm -- release:publish' || '' }}
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
          NPM_CONFIG_PROVENANCE: "true"
