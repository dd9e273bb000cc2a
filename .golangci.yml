version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - intrange
    - nolintlint
    - predeclared
    - unconvert
    - unparam
    - usetesting
  exclusions:
    rules:
      # Tests use odd struct tags on purpose, and which tags are odd depends on the Go release.
      - linters: [staticcheck]
        text: SA5008
        path: _test\.go$|^internal/testkit/|^internal/base/release/|^internal/engine/jsonengine/rest\.go$
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
