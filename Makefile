.DEFAULT_GOAL := help
.PHONY: help build dist run smoke test soak bench lint tools deploy synth sam

# The race detector needs a C compiler. It makes the simulations ten times slower, so make test
# runs only the tests in which goroutines share memory under it, and make soak runs all of pkg.
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
RACE_TESTS := Concurrent|Callers|Servers|AtOnce|ManyTimes|NewGroupsRace|ThatOverlapAll|Conformance
RACE_PACKAGES := $(addprefix ./pkg/,click client link/password link/resident sequence sequence/numfmt store/embedded store/guard store/storetest web/console web/localhttp)
export JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION := 20
CDK := infra/node_modules/.bin/cdk
NODE_TOOLS := test/tools/node_modules/.package-lock.json

help: ## List the tasks
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/seq62, one static binary
	@CGO_ENABLED=0 go build -o bin/seq62 ./cmd/seq62

TARGETS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
dist: ## Build archives, Debian packages and images in dist/: make dist VERSION=1.2.3 TARGETS=linux/amd64
	rm -rf dist
	go -C packaging run . -version '$(VERSION)' $(TARGETS)

run: build ## Start a server on the embedded store, in ./seq62-data
	@bin/seq62 serve $(ARGS)

# The key goes through the environment, so that no command line that make shows holds it.
smoke: export SEQ62_URL := $(or $(URL),$(SEQ62_URL))
smoke: export SEQ62_KEY := $(or $(KEY),$(SEQ62_KEY))
smoke: build ## Check a deployment in under a minute: make smoke URL=... KEY=...
	@bin/seq62 smoke

test: lint $(NODE_TOOLS) ## Run the linter, go vet and every test
	@$(if $(RACE),,echo "There is no C compiler, so the tests run without the race detector.")
	@command -v "$${SEQ62_CHROMIUM:-chromium}" >/dev/null || echo "There is no Chromium, so the console's browser tests are SKIPPED. Install it, or name it in SEQ62_CHROMIUM."
	@command -v curl >/dev/null && command -v jq >/dev/null || echo "curl or jq is missing, so the examples of earlier releases are SKIPPED."
	go test -vet=off -count=1 ./...
	$(if $(RACE),go test -vet=off -race -count=1 -run '$(RACE_TESTS)' $(RACE_PACKAGES))

soak: bin/golangci-lint $(NODE_TOOLS) $(CDK) ## Run the tests at full size, with every mutant: a long run
	cd packaging && ../bin/golangci-lint run
	SEQ62_SOAK=1 go test -count=1 -p 3 -timeout 3h ./pkg/... ./test/... ./infra/...
	go test $(RACE) -count=1 -timeout 1h ./pkg/...

bench: $(NODE_TOOLS) ## Measure beside net/http, nginx and PostgreSQL: about 20 minutes; ONLY=Writes picks some
	go test ./test/bench -run '$(or $(ONLY),.)' -bench '$(or $(ONLY),.)' -benchtime 1x -timeout 2h
	go test ./pkg/sequence -run None -bench '$(or $(ONLY),.)' -benchtime 1x
	SEQ62_SOAK=1 go test ./pkg/service -run None -bench '$(or $(ONLY),Overview)'
	go test ./functions -run None -bench '$(or $(ONLY),ColdStart)' -benchtime 100x
	go test -p 1 ./functions ./pkg/client ./pkg/web/console -run None -bench '$(or $(ONLY),Warm|Allocator|Dated|Page)'

deploy: build $(CDK) ## Deploy to AWS; settings go in cdk.json, or in ARGS="-c name=value"
	$(CDK) deploy $(ARGS)

# Without the account, the app does not read the deployed stack, and so needs no network.
synth: $(CDK) ## Write the CloudFormation template to cdk.out
	$(CDK) synth --quiet --app 'env -u CDK_DEFAULT_ACCOUNT go run ./infra' $(ARGS)

sam: build $(NODE_TOOLS) ## Run sam local start-api on a local table, or ARGS="invoke Api -e FILE"
	infra/sam.sh $(or $(ARGS),start-api)

lint: bin/golangci-lint $(NODE_TOOLS) ## Run go vet and golangci-lint, and type-check the console's script
	go vet ./...
	bin/golangci-lint run
	test/tools/node_modules/.bin/tsc -p test/tools/tsconfig.json
	test/tools/node_modules/.bin/tsc -p test/tools/tsconfig.node.json

tools: bin/golangci-lint $(NODE_TOOLS) ## Fetch the linter and the emulators, at pinned versions

bin/golangci-lint: test/tools/lint.mod
	go build -modfile=$< -o $@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

$(NODE_TOOLS): test/tools/package-lock.json
	cd test/tools && npm ci --ignore-scripts --no-audit --no-fund

$(CDK): infra/package-lock.json
	cd infra && npm ci --ignore-scripts --no-audit --no-fund
	@touch $@
