// Command yard measures JSON libraries on your own data, and converts it without changing it.
package main

import (
	"context"
	"os"

	"github.com/marshalyard/yard/internal/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
