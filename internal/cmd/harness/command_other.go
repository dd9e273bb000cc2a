//go:build !unix

package harness

import (
	"context"
	"os/exec"
	"time"
)

// command returns a command that ends with ctx. Ctrl-C reaches its children through the console.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	c := exec.CommandContext(ctx, name, args...)
	c.WaitDelay = time.Second
	return c
}
