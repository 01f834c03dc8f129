#!/usr/bin/env bash
# Puts benchpub on a job's PATH. It keeps to bash 3.2, which macOS runners have.
#   download  fetches the archive of the release that the action was taken from, or else says what a build needs
#   build     builds from source, unless the download or the cache has brought a binary
set -euo pipefail
bin=$RUNNER_TEMP/benchpub-bin

sha256() {
	if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

installed() {
	[ -f "$bin/benchpub" ] || [ -f "$bin/benchpub.exe" ]
}

# The runner unpacks an action in _actions/OWNER/NAME/REF. Its variables for these are wrong in a nested action.
download() {
	local place=${GITHUB_ACTION_PATH//\\//}
	case $place in */_actions/*/*/*) place=${place##*/_actions/} ;; *) return 1 ;; esac
	local tag=${place#*/*/}
	local repository=$GITHUB_SERVER_URL/${place%/"$tag"}
	if [ ${#tag} = 40 ]; then # pinned to a commit, which may be a release's
		tag=$(GIT_TERMINAL_PROMPT=0 git ls-remote --tags "$repository" 2>/dev/null | sed -n "s|^$tag.*refs/tags/\([^^]*\).*|\1|p" | tail -n 1)
	fi
	local name suffix=tar.gz
	case $RUNNER_OS in Linux) name=linux ;; macOS) name=darwin ;; Windows) name=windows suffix=zip ;; *) return 1 ;; esac
	case $RUNNER_ARCH in X64) name=benchpub_${name}_amd64 ;; ARM64) name=benchpub_${name}_arm64 ;; *) return 1 ;; esac

	local work file
	work=$(mktemp -d "$RUNNER_TEMP/benchpub-download.XXXXXX") && cd "$work" || return 1
	for file in SHA256SUMS "$name.$suffix"; do
		curl --fail --silent --location --retry 2 --output "$file" "$repository/releases/download/$tag/$file" || return 1
	done
	if ! grep -qxF "$(sha256 "$name.$suffix" | cut -c 1-64)  $name.$suffix" SHA256SUMS; then
		echo "::error title=benchpub::$name.$suffix of release $tag does not match its checksum"
		exit 1
	fi
	if [ $suffix = zip ]; then unzip -q "$name.$suffix"; else tar -xzf "$name.$suffix"; fi && mv "$name" "$bin"
}

source_hash() {
	cd "$GITHUB_ACTION_PATH"
	find go.mod go.sum cmd collect content internal schemas site templates transform -name node_modules -prune -o -type f -print0 |
		LC_ALL=C sort -z | xargs -0 cksum | sha256 | cut -c 1-64
}

case $1 in
download)
	if installed || download; then exit 0; fi
	hash=$(source_hash)
	echo "source-hash=$hash" >>"$GITHUB_OUTPUT"
	command -v go >/dev/null || echo "lacks-go=true" >>"$GITHUB_OUTPUT"
	;;
build)
	if ! installed; then
		if GOTOOLCHAIN=local go version | grep -Eq ' go1\.(1?[0-9]|20)[^0-9]'; then
			echo "::error::benchpub cannot be built with $(go version). Set up Go 1.21 or later before this step, such as go-version: stable."
			exit 2
		fi
		# The job's own Go stays as it is, and fetches a newer one for this build alone if it must.
		CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off GOOS='' GOARCH='' go build -C "$GITHUB_ACTION_PATH" -mod=readonly -buildvcs=false -o "$bin/" ./cmd/benchpub
	fi
	echo "$bin" >>"$GITHUB_PATH"
	;;
esac
