GO ?= go
GOLANGCI_LINT ?= golangci-lint
REHEARSE = $(GO) run ./cmd/rehearse
# It is a project of its own.
PROGRAM = workflows/tidy-branches

.PHONY: test prove formats mutate update build dist lint web-check cross-check install-check conformance differential interop clients clients-install faults adapters fuzz bench

# The merge evidence: unit tests, scenarios, goldens and negative controls.
test:
	$(GO) test ./...

# All the evidence in an isolated copy, with a receipt and a report.
prove:
	$(REHEARSE) prove
	$(REHEARSE) prove $(PROGRAM)

# Check the CI formats against Stryker's schema, and the example workflow with actionlint.
formats: internal/ui/ci/node_modules
	REHEARSE_CI=1 $(GO) test -count=1 -run Stryker ./internal/ui/ci
	actionlint docs/examples/github-actions.yml

# Break the workflows on purpose, and see that the tests notice.
mutate:
	$(REHEARSE) mutate
	$(REHEARSE) mutate $(PROGRAM)

# Accept today's behaviour. Read the diff before you commit it.
update:
	$(REHEARSE) test --update . $(PROGRAM)/testdata/scripts
	GOLDIE_UPDATE=true $(GO) test -count=1 -run 'TestEvidenceMatrix|TestMutateOutput' .

# Build ./rehearse, which knows its commit whatever GOFLAGS says.
build:
	$(GO) build -buildvcs=true ./cmd/rehearse

# Write release archives and their checksums to dist/. TARGETS=linux/amd64 builds only that.
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
dist:
	rm -rf dist
	$(GO) run ./internal/dev/cmd/dist dist $(TARGETS)

# The linter's cache holds paths, so one that another checkout has filled reports on files that are not here.
lint: export GOLANGCI_LINT_CACHE ?= $(CURDIR)/.local/golangci-lint
lint:
	@unformatted=$$(find . -name node_modules -prune -o -name '*.go' -exec gofmt -l {} +) && test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted" >&2; exit 1; }
	$(GO) vet ./...
	$(GOLANGCI_LINT) run ./...

# Lint and type-check the code that runs in the browser.
web-check: .ci/web/node_modules
	.ci/web/node_modules/.bin/eslint --config .ci/web/eslint.config.js --max-warnings 0 internal
	.ci/web/node_modules/.bin/tsc --project .ci/web

# See that the other operating systems have a release too.
cross-check:
	$(GO) run ./internal/dev/cmd/dist .local/cross-check darwin/arm64 windows/amd64

# Use an archive, go install and the harness package from outside the checkout.
install-check:
	$(GO) test -count=1 -tags install -v ./internal/dev/install

# Run upstream's public documents: make conformance XMD=path/to/xmd-corpus
conformance:
	@test -f "$(XMD)/corpus.tsv" || { echo 'XMD="$(XMD)" holds no corpus.tsv; run: make conformance XMD=path/to/xmd-corpus' >&2; exit 2; }
	REHEARSE_XMD="$$(cd "$(XMD)" && pwd)" $(GO) test -count=1 -tags conformance -v ./internal/dev/conformance

# Compare JSON, schemas and healing with Node, ajv and remend. SEED=N varies the inputs.
differential: internal/dev/differential/node_modules
	$(GO) test -count=1 -tags differential -v ./internal/dev/differential

# Test ACP against the acpx client and the official TypeScript SDK.
interop: internal/live/acp/interop/node_modules
	REHEARSE_CI=1 $(GO) test -count=1 -run Interop -v ./internal/ui/cli

# Run a program on each real SDK CLIENT_RUNS times. For Python, put a python3 that has
# the packages of $(CLIENTS)/requirements.txt on PATH.
CLIENTS = internal/dev/clients/testdata
CLIENT_RUNS ?= 20
clients: clients-install
	$(GO) test -count=1 -timeout 30m -tags clients -v ./internal/dev/clients -runs $(CLIENT_RUNS)

clients-install: $(CLIENTS)/node_modules
	$(GO) build -C $(CLIENTS)/go -trimpath -gcflags='github.com/...=-N -l -dwarf=false' ./...

# Have the search find the fault in each of nine programs, and none once it is mended.
faults:
	$(GO) test -count=1 -tags faults -v ./internal/dev/faults

# Run the real Claude, Codex and Gemini adapters (900 MB) against our stand-in model, with no network. RUN is as for go test -run.
adapters: internal/dev/adapters/node_modules
	$(GO) build -o .local/adapters/rehearse ./cmd/rehearse
	$(GO) test -c -tags adapters -o .local/adapters/test ./internal/dev/adapters
	cd internal/dev/adapters && unshare -rn sh -c 'ip link set lo up && exec env -i "$$@"' - \
		PATH="$$($(GO) env GOROOT)/bin:$$PATH" GOCACHE="$$($(GO) env GOCACHE)" GOFLAGS="$$GOFLAGS" ../../../.local/adapters/test -test.v -test.run '$(RUN)'

# Run each fuzz target of PACKAGES for FUZZTIME, which is a duration or a count such as 100000x.
# Shrinking is capped: by default Go gives each new input a minute, and on a large
# seed the target then passes after a handful of runs. A failure that says only
# "context deadline exceeded" is Go's own race as the time ends; a count avoids it.
FUZZTIME ?= 1m
PACKAGES ?= ./...
fuzz:
	@packages=$$($(GO) list $(PACKAGES)) || exit; \
	for package in $$packages; do \
		tests=$$($(GO) test -list '^Fuzz' $$package) || exit; \
		for target in $$(echo "$$tests" | grep '^Fuzz'); do \
			echo "== $$package $$target"; \
			$(GO) test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x $$package || exit; \
			ran=yes; \
		done; \
	done; \
	test -n "$$ran" || { echo 'no fuzz target in $(PACKAGES)' >&2; exit 2; }

# Print the table of docs/performance.md, which describes these variables.
RUNS ?= 5
STRYKER_RUNS ?= 1
bench:
	@$(GO) run ./internal/dev/cmd/bench -runs $(RUNS) -stryker-runs $(STRYKER_RUNS) -only '$(ONLY)' -xmd '$(XMD)'

# A target that needs npm packages depends on their folder, which this rule fills.
%/node_modules: %/package.json
	@(cd $* && npm install --no-package-lock --no-audit --no-fund --ignore-scripts >&2) || { rm -rf $@; exit 1; }
	@touch $@
