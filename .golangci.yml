version: "2"
run:
  tests: true
  build-tags: [adapters, clients, conformance, differential, faults, install]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # Commands write through a stream that remembers its first error and
      # reports it when they end.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    staticcheck:
      # Many messages must match upstream's, V8's or Ajv's, capitals and full stops included.
      checks: [all, -ST1005, -QF1008]
    revive:
      rules:
        - name: exported
          arguments: [disableChecksOnMethods]
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-return
        - name: indent-error-flow
        - name: receiver-naming
        - name: superfluous-else
        - name: var-naming
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
