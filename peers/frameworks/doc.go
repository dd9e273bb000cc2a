// Package frameworks runs the recipes that yard bench prints, and those of docs/frameworks.md, against the real
// Gin, Echo, Fiber, pgx and net/http. It has only tests. Those of internal/cmd/bench write the files printed_*_test.go.
package frameworks
