# make            bin/howdah
# make demo       count the words of a book, with no set-up
# make test       the tests that need Go alone; RACE=-race adds the race detector, which needs a C compiler
# make storage    the tests on real HDFS and S3 servers, which it installs; RUN=REGEXP picks some
# make isolation  the tests of what one user's task can reach; needs root, on Linux
# make servers    start SERVERS (hdfs, ...) by hand, and print their configuration directories
# make conformance   streaming jobs against Hadoop's results, embedded and on a cluster; needs Python
# make clients    run mrjob and Luigi, which it installs from PyPI; PYTHON must be 3.11
# make interop    check files against Hadoop and DuckDB, which it installs in INTEROP; RUN picks tests
# make browser    test the web pages in the chromium on PATH; SCREENSHOTS=DIR keeps pictures of them
# make simulate   SEEDS runs of the JobTracker's core under faults, and its schedulers on 1,000 nodes
# make chaos      JOBS jobs on real daemons under faults, which SEED chooses; needs Linux and iproute2
# make hosts      follow the docs on five hosts in namespaces, changing the cluster under a job; needs the same
# make failover, saturation, straggler, soak    the measurements of reliability, which need the same
# make store-fixture    keep a JobTracker's state in today's format, for later versions to open
# make load       simulated trackers on real JobTrackers; SCENARIOS, TRACKERS, MAPS and RATE vary it; needs Linux
# make fuzz       fuzz each of howdah's own parsers for FUZZTIME; `make test` runs only their seeds
# make lint       golangci-lint, go vet and shellcheck
# make install    into PREFIX: the binary, the scripts, the job API's source, and a HADOOP_HOME
# make dist       tarballs of that, with static binaries, for each of PLATFORMS, in dist/
# make installed  run word count from a tarball and from a clone's install, as a user who is not root
# make bench      time howdah beside its peers; `make bench-peers` installs them
# make bench-targets    check the promised speeds, or those in TARGETS; HDFS_CONF and S3_CONF come from `make servers`
# make clean      remove what the others made in this directory

SHELL := bash
.SHELLFLAGS := -eo pipefail -c

binary = bin/howdah

PREFIX ?= /usr/local
# Not every shell expands the ~ in PREFIX=~/dir.
prefix = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
source_dir = $(prefix)/share/howdah
commands = $(filter-out %/howdah-functions.sh %/make-hadoop-home.sh,$(wildcard scripts/*.sh))

RACE ?=

# The benchmark's settings. `go run ./test/bench -help` explains them.
MB ?= 1000
RUNS ?= 3
WORKLOADS ?=
CONTENDERS ?=
DATA ?= .bench/data-$(MB)mb
PEERS ?= .bench/peers

INTEROP ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/howdah/interop
PYTHON ?= python3.11

.PHONY: build demo test conformance clients interop storage servers lint install bench bench-peers clean

build:
	CGO_ENABLED=0 go build -o "$(binary)" .

# Go's source comes with Newton's Opticks, though some packagers leave it out.
demo: build
	@text=$$(go env GOROOT)/src/testdata/Isaac.Newton-Opticks.txt; \
	[ -f "$$text" ] || text=LICENSE; \
	work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && \
	echo "$(binary) jar examples wordcount $$text $$work/counts" && \
	HOWDAH_CONF_DIR= HADOOP_CONF_DIR= "$(binary)" jar examples wordcount "$$text" "$$work/counts" && \
	printf '\nThe commonest words in %s:\n' "$${text##*/}" && \
	LC_ALL=C sort -t $$'\t' -k2,2nr "$$work"/counts/part-* | sed -n 1,10p

# Go's test cache cannot see the binary and scripts that test/cluster runs.
test:
	CGO_ENABLED=$(if $(RACE),1,0) go test -count=1 $(RACE) ./...

.PHONY: simulate
simulate:
	go test -count=1 -timeout 0 -v ./test/simulation -seeds "$(or $(SEEDS),100000)" -nodes 1000

storage:
	go test -count=1 -tags storage -timeout 20m -run "$(RUN)" ./test/storage

.PHONY: hosts
hosts:
	go test -count=1 -tags hosts ./test/hosts

# These run tasks as nobody and daemon.
.PHONY: isolation
isolation:
	go test -count=1 -tags isolation -run '^TestAsRoot' ./tasktracker ./test/cluster

.PHONY: browser
browser:
	go test -count=1 -tags browser ./test/browser -screenshots "$(abspath $(SCREENSHOTS))"

servers:
	go test -c -tags storage -o bin/storage.test ./test/storage
	cd test/storage && exec ../../bin/storage.test -serve "$(or $(SERVERS),hdfs)"

conformance: build
	test/conformance/both.sh

clients:
	$(MAKE) install PREFIX=bin/clients DESTDIR=
	test/clients/install.sh "$(PYTHON)" bin/clients/venv
	go test -count=1 -tags clients ./test/clients -prefix "$$PWD/bin/clients"

interop:
	test/interop/peers/install.sh "$(INTEROP)"
	HOWDAH_INTEROP_DIR=$$(cd "$(INTEROP)" && pwd) go test -count=1 -tags interop -run "$(RUN)" ./test/interop

# Go fuzzes one target at a time.
.PHONY: fuzz
fuzz:
	grep -rHo --include fuzz_test.go '^func Fuzz[A-Za-z0-9]*' . | while IFS=': ' read -r file _ name; do \
		go test "$${file%/*}" -run '^$$' -fuzz "^$$name$$" -fuzztime "$(or $(FUZZTIME),10s)" </dev/null; \
	done

lint:
	golangci-lint run
	go vet ./...
	shellcheck -x scripts/*.sh test/conformance/both.sh test/clients/install.sh test/*/peers/install.sh .ci/run

install: build
	scripts/make-hadoop-home.sh "$(prefix)"
	mkdir -p "$(prefix)/bin"
	install -m 755 "$(binary)" $(commands) "$(prefix)/bin"
	install -m 644 scripts/howdah-functions.sh "$(prefix)/bin"
	rm -rf "$(source_dir)"
	mkdir -p "$(source_dir)"
	cp -R scripts/systemd "$(source_dir)"
	tar -cf - --exclude '*_test.go' --exclude testdata \
		LICENSE README.md go.mod go.sum main.go client conf docs jobtracker rpc store tasktracker | tar -xof - -C "$(source_dir)"
	@echo "A job's go.mod reaches the API with: replace howdah => \"$$(cd "$(source_dir)" && pwd)\""
	@echo "For scripts that run hadoop or mapred: export HADOOP_HOME=\"$$(cd "$(prefix)/lib/howdah" && pwd)\"; export PATH=\"\$$HADOOP_HOME/bin:\$$PATH\""

PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
DIST ?= dist
version = $(shell sed -n 's/^\tversion = "\(.*\)"/\1/p' client/cli/app.go)

# Each tarball holds an installation, which works wherever it is unpacked.
.PHONY: dist installed
dist:
	mkdir -p "$(DIST)"
	work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && umask 022 && \
	for platform in $(PLATFORMS); do \
		name=howdah-$(version)-$$platform; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} CGO_ENABLED=0 go build -trimpath -ldflags=-s -o "$$work/howdah" .; \
		$(MAKE) -o build install binary="$$work/howdah" PREFIX="$$work/$$name" DESTDIR= >/dev/null; \
		tar -czf "$(DIST)/$$name.tar.gz" --owner=0 --group=0 -C "$$work" "$$name"; \
	done
	cd "$(DIST)" && sha256sum ./*.tar.gz >SHA256SUMS

installed:
	go test -count=1 -tags installed ./test/installed
	go test -count=1 -tags installed -run EachPlatform ./client/cli

# `go run ./test/chaos -help` explains these.
.PHONY: chaos failover saturation straggler soak store-fixture
chaos:
	go run ./test/chaos -jobs "$(or $(JOBS),200)" -seed "$(SEED)" faults

failover:
	go run ./test/chaos -kills "$(or $(KILLS),50)" failover

saturation:
	go run ./test/chaos -time "$(or $(MINUTES),10)m" -seed "$(SEED)" saturation

straggler:
	go run ./test/chaos -runs "$(RUNS)" straggler

soak:
	go run ./test/chaos -jobs "$(or $(JOBS),20000)" soak

store-fixture:
	go test -count=1 ./test/cluster -run TestStoreOfEachFormatOpens -write-store

# `go run ./test/load -help` explains these.
.PHONY: load
load:
	go run ./test/load -trackers "$(or $(TRACKERS),10000)" -maps "$(or $(MAPS),1000000)" -rate "$(or $(RATE),12000)" \
		$(or $(SCENARIOS),steady failover stalls scaling)

bench: build
	go run ./test/bench -megabytes "$(MB)" -runs "$(RUNS)" -workloads "$(WORKLOADS)" -contenders "$(CONTENDERS)" \
		-data "$(DATA)" -peers "$(PEERS)"

.PHONY: bench-targets
bench-targets: build
	go run ./test/bench -megabytes "$(MB)" -runs "$(RUNS)" -targets "$(or $(TARGETS),all)" \
		-data "$(DATA)" -peers "$(PEERS)" -hdfs "$(HDFS_CONF)" -s3 "$(S3_CONF)"

bench-peers:
	test/bench/peers/install.sh "$(PEERS)"

clean:
	rm -rf bin dist .bench
