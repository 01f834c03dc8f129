# A gate on merge requests, and GitLab Pages. The runs live on the branch benchmarks. BENCHPUB_SOURCE is the git URL
# of benchpub, and BENCH_TOKEN a masked project access token with the write_repository scope.
default:
  image: golang:1.26
  before_script:
    - git clone --depth 1 "$BENCHPUB_SOURCE" /tmp/benchpub && go install -C /tmp/benchpub ./cmd/benchpub
variables:
  GIT_DEPTH: 0
benchmarks:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - benchpub check --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
pages:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - benchpub check --base HEAD^ --measure-identical --fail-on never
    - git config credential.helper '!f() { echo username=benchpub; echo "password=$BENCH_TOKEN"; }; f'
    - benchpub publish --repo "$CI_PROJECT_URL.git" --branch benchmarks --dir public
    - git fetch origin benchmarks && git checkout FETCH_HEAD -- public
  artifacts:
    paths: [public]
