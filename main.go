// Command yard finds the best codec for your own data, and converts between formats without changing it.
package main

import (
	"context"
	"embed"
	"os"

	"github.com/marshalyard/yard/internal/cmd"
)

// sources lets an installed command compile measuring programs with no checkout.
//
//go:embed go.mod go.sum adapter arena capture codec compat dom internal lab rollout transport
var sources embed.FS

func main() {
	os.Exit(cmd.Run(context.Background(), sources, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
