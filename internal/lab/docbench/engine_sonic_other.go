//go:build !amd64 && !arm64

package docbench

import "errors"

func newSonic() (engine, error) { return nil, errors.New("runs only on amd64 and arm64") }
