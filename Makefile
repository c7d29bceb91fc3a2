GO ?= go
GOLANGCI_LINT ?= golangci-lint
REHEARSE = $(GO) run ./cmd/rehearse

.PHONY: test mutate update lint web-check conformance differential interop bench

# The merge evidence: unit tests, scenarios, goldens and negative controls.
test:
	$(GO) test ./...

# Break the workflows on purpose, and see that the tests notice.
mutate:
	$(REHEARSE) mutate

# Accept today's behaviour. Read the diff before you commit it.
update:
	$(REHEARSE) test --update
	$(REHEARSE) mutate --controls --matrix docs/evidence-matrix.md
	GOLDIE_UPDATE=true $(GO) test -count=1 -run TestMutateOutput .

lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted" >&2; exit 1; }
	$(GO) vet ./...
	$(GOLANGCI_LINT) run ./...

# Lint and type-check the code that runs in the browser.
web-check:
	cd .ci/web && npm install --no-package-lock --no-audit --no-fund --ignore-scripts
	.ci/web/node_modules/.bin/eslint --config .ci/web/eslint.config.js --max-warnings 0 internal
	.ci/web/node_modules/.bin/tsc --project .ci/web

# Run upstream's public documents: make conformance XMD=path/to/xmd-corpus
conformance:
	@test -f "$(XMD)/corpus.tsv" || { echo 'XMD="$(XMD)" holds no corpus.tsv; run: make conformance XMD=path/to/xmd-corpus' >&2; exit 2; }
	REHEARSE_XMD="$$(cd "$(XMD)" && pwd)" $(GO) test -count=1 -tags conformance -v ./internal/conformance

# Compare JSON, schemas and healing with Node, ajv and remend. SEED=N varies the inputs.
differential:
	cd internal/differential && npm install --no-package-lock --no-audit --no-fund --ignore-scripts
	$(GO) test -count=1 -tags differential -v ./internal/differential

# Install the acpx client and the official TypeScript SDK, and test ACP against them.
interop:
	cd internal/acp/interop && npm install --no-package-lock --no-audit --no-fund --ignore-scripts
	REHEARSE_CI=1 $(GO) test -count=1 -run Interop -v ./internal/cli

bench:
	$(GO) test -run '^$$' -bench . -benchmem -p 1 ./...
