# For a repository whose Pages source is GitHub Actions: the runs live on a branch, and its site is deployed as an artifact.
name: Deploy benchmarks
on:
  push:
    branches: [main]
permissions:
  contents: write
  pages: write
  id-token: write
jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/benchpub@main
        with:
          branch: benchmarks
  deploy:
    needs: bench
    runs-on: ubuntu-latest
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: benchmarks
      - uses: actions/upload-pages-artifact@v3
        with:
          path: bench
      - id: deploy
        uses: actions/deploy-pages@v4
