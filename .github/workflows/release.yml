# Publishes benchpub's own archives for each version tag. The action downloads them in place of a build.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  archives:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make test
      - run: make dist VERSION="$GITHUB_REF_NAME" REPOSITORY="$GITHUB_REPOSITORY"
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
