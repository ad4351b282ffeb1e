version: "2"
run:
  build-tags: [e2e]
linters:
  enable: [bodyclose, copyloopvar, errorlint, intrange, misspell, nilerr, noctx, predeclared, unconvert, unparam, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
