# Only Go is needed for build, demo and test. .ci/run installs what the other targets need.
export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
GO_BUILD = go build -ldflags '-X main.version=$(VERSION)'
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
PYTHON_FILES = $(shell git ls-files '*.py' ':!*/testdata/*')
BENCH ?= .

.PHONY: build demo test test-live lint lint-go lint-python lint-js bundle viewer bench dist clean

build:
	$(GO_BUILD) -o bin/ ./cmd/benchpub

demo: build
	bin/benchpub demo

test:
	go test ./...

# One package at a time, so that real engines do not compete for the machine.
test-live:
	go test -tags live -p 1 -count 1 -timeout 45m -run '$(LIVE)' $(sort $(dir $(shell grep -rlE --include '*_test.go' '^//go:build .*\blive\b' .)))

lint: lint-go lint-python lint-js

lint-go:
	go vet -tags live,bench ./...
	GOOS=js GOARCH=wasm go vet ./cmd/viewer
	go run templates/viewer/build.go -check
	golangci-lint run

lint-python:
	ruff check .
	ruff format --check .
	$(foreach file,$(PYTHON_FILES),mypy $(file) &&) true

lint-js: templates/node_modules/.package-lock.json
	cd templates && npm run --silent lint
	templates/node_modules/.bin/eslint --config templates/eslint.config.js --rule 'no-undef: off' collect/check/drivers/node

# Rebuilds the ECharts bundle that the binary embeds, after a change to its version or its parts.
bundle: templates/node_modules/.package-lock.json
	cd templates && npm run --silent bundle

# Rebuilds the WebAssembly that judges pairs in a visitor's browser, if its Go sources have changed.
viewer:
	go run templates/viewer/build.go

templates/node_modules/.package-lock.json: templates/package-lock.json
	cd templates && npm ci --no-audit --no-fund

# BENCH is a pattern that picks benchmarks by name.
bench:
	go test -tags bench -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 2h ./cmd/benchpub/bench

dist: viewer
	rm -rf dist
	$(foreach platform,$(PLATFORMS),$(call archive,$(subst /,_,$(platform)),$(subst /, ,$(platform))))
	cd dist && (sha256sum * 2>/dev/null || shasum -a 256 *) > .sums && mv .sums SHA256SUMS

# archive builds one platform: $(1) is OS_ARCH, and $(2) the same as two words.
define archive
	GOOS=$(word 1,$(2)) GOARCH=$(word 2,$(2)) go build -trimpath -ldflags '-s -w -X main.version=$(VERSION) -X main.repository=$(REPOSITORY)' -o dist/benchpub_$(1)/ ./cmd/benchpub
	cp LICENSE README.md dist/benchpub_$(1)/
	cd dist && $(if $(filter windows,$(2)),zip -qr benchpub_$(1).zip,tar -czf benchpub_$(1).tar.gz) benchpub_$(1) && rm -r benchpub_$(1)

endef

clean:
	rm -rf bin dist
