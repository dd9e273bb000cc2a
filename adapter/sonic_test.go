//go:build amd64 || arm64

package adapter_test

import "github.com/marshalyard/yard/adapter/sonic"

func init() { reflective = append(reflective, sonic.Std(), sonic.Default()) }
