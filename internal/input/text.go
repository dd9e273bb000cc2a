package input

import (
	"errors"
	"io"

	"github.com/marshalyard/yard/internal/base/display"
)

// ReadText returns a small file that is not JSON as UTF-8, however it was saved.
func ReadText(name string) (string, error) {
	const largest = 64 << 20
	s, err := open(name, nil, true)
	if err != nil {
		return "", err
	}
	defer s.close()
	text, err := io.ReadAll(io.LimitReader(s, largest+1))
	if err != nil {
		return "", fileError(name, s.explain(err))
	}
	if len(text) > largest {
		return "", fileError(name, errors.New("larger than "+display.Size(largest)))
	}
	return string(text), nil
}
