# Splits the cases over four runners. Both targets of a case stay on one, so they are still interleaved.
name: Sharded benchmarks
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  measure:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: OWNER/benchpub@main
        with:
          install-only: true
      - run: benchpub check --shard "$SHARD/4" --fail-on never
        env:
          SHARD: ${{ matrix.shard }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: results
  report:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/benchpub@main
        with:
          install-only: true
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
          path: shards
      # A missing shard makes merge exit 2, and the report then says which.
      - run: benchpub merge shards/*/ || true
      - run: benchpub compare --cells cells.json results/*/
      - if: ${{ !cancelled() }}
        run: benchpub comment cells.json
        env:
          GITHUB_TOKEN: ${{ github.token }}
