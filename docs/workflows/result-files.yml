# For results that another step wrote. A pull request is judged against the published run of its base.
on: { pull_request: {}, push: { branches: [main], tags: ["v*"] } }
permissions: { contents: write, pull-requests: write, pages: write }
jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: ./run-benchmarks > bench.json
      - { uses: OWNER/benchpub@main, with: { input: bench.json } }
