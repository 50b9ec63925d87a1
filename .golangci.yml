version: "2"

run:
  relative-path-mode: cfg
  allow-parallel-runners: true
  build-tags: [browser, clients, hosts, installed, interop, isolation, storage]

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: howdah
    goimports:
      local-prefixes: [howdah]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - godox
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign

  exclusions:
    rules:
      # A Close that can lose data is checked where the data is committed. The
      # rest are deferred, or on the way out with an earlier error.
      - linters: [errcheck]
        text: 'Error return value of `.*\.Close` is not checked'

  settings:
    errcheck:
      # Messages for people; and a bufio.Writer keeps its error for Flush.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteByte
        - (*bufio.Writer).WriteString
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disableStutteringCheck]
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: time-naming
        - name: unreachable-code
        - name: unused-parameter
        - name: var-declaration
        - name: var-naming
          arguments: [[], [], [{skipPackageNameChecks: true}]]

    # Which folder may import which. A folder may always import its own packages.
    depguard:
      rules:
        conf:
          list-mode: lax
          files: ["${base-path}/conf/**", "!$test"]
          deny: &layers
            - pkg: howdah/
              desc: the import table in docs/architecture.md forbids it
        rpc:
          list-mode: lax
          files: ["${base-path}/rpc/**", "!$test"]
          allow: [howdah/conf, howdah/rpc]
          deny: *layers
        store:
          list-mode: lax
          files: ["${base-path}/store/**", "!$test"]
          allow: [howdah/conf, howdah/rpc, howdah/store]
          deny: *layers
        jobtracker:
          list-mode: lax
          files: ["${base-path}/jobtracker/**", "!$test"]
          # No storage but its own, so that none can stall a heartbeat.
          allow: [howdah/conf, howdah/rpc, howdah/store/journal, howdah/jobtracker]
          deny: *layers
        tasktracker:
          list-mode: lax
          files: ["${base-path}/tasktracker/**", "!$test"]
          allow: [howdah/conf, howdah/rpc, howdah/store, howdah/tasktracker]
          deny: *layers
        client:
          list-mode: lax
          files: ["${base-path}/client/*.go", "!$test"]
          allow: [howdah/conf, howdah/rpc, howdah/store]
          deny: *layers
        mapred:
          list-mode: lax
          files: ["${base-path}/client/mapred/**", "!$test"]
          # The packages below tasktracker/ are the child's runtime.
          allow: [howdah/conf, howdah/rpc, howdah/store, howdah/client$, howdah/client/mapred, howdah/tasktracker/]
          deny: *layers
        fsshell:
          list-mode: lax
          files: ["${base-path}/client/fsshell/**", "!$test"]
          allow: [howdah/conf, howdah/rpc, howdah/store, howdah/client$]
          deny: *layers
        streaming:
          list-mode: lax
          files: ["${base-path}/client/streaming/**", "!$test"]
          allow: [howdah/conf, howdah/rpc, howdah/store, howdah/client$, howdah/tasktracker/streaming]
          deny: *layers
        examples:
          list-mode: lax
          files: ["${base-path}/client/examples/**", "!$test"]
          allow: [howdah/client/mapred]
          deny: *layers
        # A job's program links no Raft: only the JobTracker and its journal may
        # import it, and only the JobTracker may import the journal.
        raft:
          list-mode: lax
          files: ["$all", "!${base-path}/jobtracker/**", "!${base-path}/store/journal/**", "!$test"]
          deny:
            - pkg: github.com/hashicorp/raft
              desc: a job's program must not link Raft
            - pkg: go.etcd.io/bbolt
              desc: a job's program must not link the JobTracker's database
            - pkg: howdah/store/journal
              desc: a job's program must not link Raft
        # The benchmark's checks are worth something only if they are independent.
        bench:
          list-mode: lax
          files: ["${base-path}/test/bench/**"]
          deny:
            - pkg: howdah/
              desc: the benchmark checks howdah's output, so it shares no code with howdah
