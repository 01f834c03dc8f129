name: benchpub
description: Gate pull requests on benchmarks, publish each merge to a site, and freeze a site for each tag.

inputs:
  command:
    description: A command that prints benchmark results, or writes them to {out}. By default the project's harness is found.
  build:
    description: A command that builds one side, before it is measured.
  check:
    description: More arguments of benchpub check, one a line.
  input:
    description: In place of a check, result files or run folders, one a line; patterns are expanded. Several files form one run.
  collect:
    description: In place of a check, the arguments of benchpub collect, one a line.
  budget:
    description: The percentage by which a benchmark may get worse.
  thresholds:
    description: A thresholds file.
  fail-on:
    description: The mildest verdict that fails a pull request's job, which is regressed, advisory, inconclusive or never.
    default: regressed
  key:
    description: A name for this job, where others measure the same benchmarks. It gets its own comment, baseline, history and part of a release.
    default: default
  machine:
    description: A name for the machine. By default it is a hash of the hardware.
  branch:
    description: The branch that holds the published runs and site.
    default: gh-pages
  dir:
    description: The folder on that branch.
    default: bench
  history:
    description: A history of github-action-benchmark to bring over once, as BRANCH:PATH, such as gh-pages:dev/bench/data.js.
  working-directory:
    description: The folder of the project, within the checkout.
    default: .
  token:
    description: The token that comments, and asks for a Pages build. Pushes use the checkout's own credentials.
    default: ${{ github.token }}
  install-only:
    description: When true, only put benchpub on the PATH.
    default: "false"

outputs:
  run:
    description: The folder of the stored run.
    value: ${{ steps.benchpub.outputs.run }}
  verdict:
    description: Where two sides were compared, pass, advisory, regressed or not_comparable.
    value: ${{ steps.benchpub.outputs.verdict }}
  cells:
    description: Where two sides were compared, the file that holds the analysis.
    value: ${{ steps.benchpub.outputs.cells }}
  comment-url:
    description: The address of the pull request's comment.
    value: ${{ steps.benchpub.outputs.comment-url }}

runs:
  using: composite
  steps:
    - id: find
      name: Download benchpub's release, if this is one
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/site/action/install.sh" download

    - id: cache
      if: steps.find.outputs.source-hash != ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/benchpub-bin
        key: benchpub-${{ runner.os }}-${{ runner.arch }}-${{ steps.find.outputs.source-hash }}

    - if: steps.find.outputs.lacks-go == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v5
      with:
        go-version: stable
        cache: false

    - name: Build benchpub, if it is not there yet
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/site/action/install.sh" build

    - id: benchpub
      name: Run benchpub
      if: inputs.install-only != 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BENCHPUB_INPUT_COMMAND: ${{ inputs.command }}
        BENCHPUB_INPUT_BUILD: ${{ inputs.build }}
        BENCHPUB_INPUT_CHECK: ${{ inputs.check }}
        BENCHPUB_INPUT_INPUT: ${{ inputs.input }}
        BENCHPUB_INPUT_COLLECT: ${{ inputs.collect }}
        BENCHPUB_INPUT_BUDGET: ${{ inputs.budget }}
        BENCHPUB_INPUT_THRESHOLDS: ${{ inputs.thresholds }}
        BENCHPUB_INPUT_FAIL_ON: ${{ inputs.fail-on }}
        BENCHPUB_INPUT_KEY: ${{ inputs.key }}
        BENCHPUB_INPUT_MACHINE: ${{ inputs.machine }}
        BENCHPUB_INPUT_BRANCH: ${{ inputs.branch }}
        BENCHPUB_INPUT_DIR: ${{ inputs.dir }}
        BENCHPUB_INPUT_HISTORY: ${{ inputs.history }}
        BENCHPUB_INPUT_MATRIX: ${{ toJSON(matrix) }}
        BENCHPUB_INPUT_TOKEN: ${{ inputs.token }}
      run: exec benchpub action
