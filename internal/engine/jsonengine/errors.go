package jsonengine

import (
	std "encoding/json"
	"errors"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// Check returns an error unless encoding/json would call data valid.
func Check(data []byte) error {
	if err := jsonwire.ValidateLeniently(data); err != nil {
		return syntaxError(data, err)
	}
	return nil
}

// syntaxError adds encoding/json's own error, which only that package can make.
func syntaxError(data []byte, err error) *fault.Error {
	failure, _ := errors.AsType[*fault.Error](err)
	if errors.Is(err, fault.ErrTooLarge) {
		return failure
	}
	return withStandard(failure, std.Unmarshal(data, new(std.RawMessage)))
}

// withStandard makes errors.As find one of encoding/json's errors in err.
func withStandard(err *fault.Error, standard error) *fault.Error {
	err.Err = errors.Join(standard, err.Err)
	fault.SetStandard(err, standard)
	return err
}
