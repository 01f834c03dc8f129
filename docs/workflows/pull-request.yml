# The gate alone: the base and the pull request, interleaved on one runner.
name: Benchmarks
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - id: bench
        uses: OWNER/benchpub@main
        with:
          budget: 5
      # Only for fork-comment.yml.
      - if: always() && steps.bench.outputs.cells != ''
        uses: actions/upload-artifact@v4
        with:
          name: benchpub-cells
          path: ${{ steps.bench.outputs.cells }}
