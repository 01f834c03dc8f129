name: benchpub
description: Report benchmarks on pull requests, publish them from the default branch, and freeze a site for each tag.

inputs:
  input:
    description: Result files or run folders, one a line; patterns are expanded. Several files form one run.
  collect:
    description: In place of input, the arguments of benchpub collect, one a line.
  budget:
    description: The percentage by which a cell may get worse.
  thresholds:
    description: A thresholds file.
  fail-on:
    description: The mildest verdict that fails a pull request's job, which is regressed, advisory or never.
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
  token:
    description: The token that comments. Pushes use the checkout's own credentials.
    default: ${{ github.token }}
  install-only:
    description: When true, only put benchpub on the PATH.
    default: "false"

outputs:
  run:
    description: The folder of the stored run.
    value: ${{ steps.store.outputs.run }}
  verdict:
    description: On a pull request, pass, advisory, regressed or not_comparable.
    value: ${{ steps.report.outputs.verdict }}
  cells:
    description: On a pull request, the file that holds the analysis.
    value: ${{ steps.report.outputs.cells }}
  comment-url:
    description: The address of the pull request's comment.
    value: ${{ steps.report.outputs.comment-url }}

runs:
  using: composite
  steps:
    - id: source
      name: Fingerprint benchpub's source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        echo "hash=$(find go.sum cmd collect content internal schemas site templates transform -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)" >> "$GITHUB_OUTPUT"

    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/benchpub-bin
        key: benchpub-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - name: Build benchpub
      shell: bash
      run: |
        bin="$RUNNER_TEMP/benchpub-bin"
        if [ ! -d "$bin" ]; then
          # The job's own Go stays as it is, and fetches a newer one for this build alone if it must.
          CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$bin/" ./cmd/benchpub
        fi
        echo "$bin" >> "$GITHUB_PATH"

    - id: store
      name: Store the run
      if: inputs.install-only != 'true'
      shell: bash
      env:
        INPUT: ${{ inputs.input }}
        COLLECT: ${{ inputs.collect }}
        MACHINE: ${{ inputs.machine }}
        KEY: ${{ inputs.key }}
        BUDGET: ${{ inputs.budget }}
        THRESHOLDS: ${{ inputs.thresholds }}
      run: |
        IFS=$'\n'
        flags=(--results "$RUNNER_TEMP/benchpub-results" ${MACHINE:+"--machine=$MACHINE"} ${KEY:+"--key=$KEY"})
        if [ -n "$COLLECT" ]; then
          set -f
          words=($COLLECT)
          run=$(benchpub collect "${words[0]}" "${flags[@]}" ${BUDGET:+"--budget=$BUDGET"} ${THRESHOLDS:+"--thresholds=$THRESHOLDS"} "${words[@]:1}")
        else
          files=($INPUT)
          if [ "${#files[@]}" -gt 1 ]; then flags+=(--as shards); fi
          run=$(benchpub import "${flags[@]}" -- "${files[@]}")
        fi
        echo "run=${run##*$'\n'}" >> "$GITHUB_OUTPUT"

    - id: report
      name: Report on the pull request
      if: inputs.install-only != 'true' && github.base_ref != ''
      shell: bash
      env:
        RUN: ${{ steps.store.outputs.run }}
        BUDGET: ${{ inputs.budget }}
        THRESHOLDS: ${{ inputs.thresholds }}
        FAIL_ON: ${{ inputs.fail-on }}
        KEY: ${{ inputs.key }}
        BRANCH: ${{ inputs.branch }}
        DIR: ${{ inputs.dir }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        cells="$RUNNER_TEMP/benchpub-cells.json"
        rm -f "$cells"
        flags=(--cells "$cells" "--fail-on=$FAIL_ON" ${BUDGET:+"--budget=$BUDGET"} ${THRESHOLDS:+"--thresholds=$THRESHOLDS"})
        # A run of several targets holds its own baseline.
        if [ "$(jq '.targets | length' "$RUN/manifest.json")" -eq 1 ]; then
          flags+=("--against=origin/$GITHUB_BASE_REF" --published "--published-branch=$BRANCH" "--published-dir=$DIR")
        fi
        code=0
        benchpub compare "${flags[@]}" "$RUN" || code=$?
        if [ -f "$cells" ]; then
          echo "cells=$cells" >> "$GITHUB_OUTPUT"
          benchpub comment "--key=$KEY" "$cells"
        elif [ "$code" -eq 3 ]; then
          echo "::notice title=No baseline::The base branch has no published run yet, so there is nothing to compare with."
          code=0
        fi
        exit "$code"

    - name: Publish
      if: inputs.install-only != 'true' && github.base_ref == ''
      shell: bash
      env:
        BRANCH: ${{ inputs.branch }}
        DIR: ${{ inputs.dir }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        flags=(--results "$RUNNER_TEMP/benchpub-results" "--branch=$BRANCH" "--dir=$DIR")
        case "$GITHUB_REF" in
          refs/tags/*) benchpub publish "${flags[@]}" "--release=${GITHUB_REF_NAME//\//-}" ;;
          "refs/heads/${DEFAULT_BRANCH:-$GITHUB_REF_NAME}") benchpub publish "${flags[@]}" ;;
          *) echo "Only the default branch and tags are published." ;;
        esac
