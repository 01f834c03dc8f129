#!/bin/sh
# Writes project.bundle: a project's main branch and its published one, as format version 1 left them.
# usage: make.sh BENCHPUB, where that was built from commit 798f43f.
set -eu
benchpub=$1 bundle=$(cd "$(dirname "$0")" && pwd)/project.bundle work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com
git init -q --bare -b main "$work/origin.git"
git init -q -b main "$work/project"
cd "$work/project"
git remote add origin ../origin.git

# store DAY NAME:NANOSECONDS... imports six samples of each.
store() {
	at=$1
	shift
	{
		printf 'goos: linux\ngoarch: amd64\npkg: example.com/p\ncpu: Model A\n'
		for benchmark; do
			for tenths in 1 5 3 8 2 6; do
				printf 'Benchmark%s-4\t1000\t%s.%s ns/op\n' "${benchmark%:*}" "${benchmark#*:}" "$tenths"
			done
		done
		echo PASS
	} | "$benchpub" import - --time "2026-03-${at}T12:00:00Z"
}

for day in 10 11 12 13 14 15 16 17 18 19 20 21; do
	GIT_AUTHOR_DATE="2026-03-${day}T10:00:00Z" GIT_COMMITTER_DATE="2026-03-${day}T10:00:00Z" git commit -q --allow-empty -m "Day $day"
	store "$day" "Parse:$((day < 16 ? 100 + day % 2 : 200 + day % 2))" "Sort:$((500 + day % 3))"
	case $day in
	14) git tag v1.0.0 && "$benchpub" release v1.0.0 ;;
	21) git tag v1.1.0 && "$benchpub" release v1.1.0 ;;
	esac
done
"$benchpub" collect command --target 'a=true' --target 'b=true' --rounds 3
"$benchpub" publish
git push -q origin main --tags
git -C ../origin.git bundle create -q "$bundle" --all
