package buffers_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/marshalyard/yard/internal/base/buffers"
)

var errBroken = errors.New("broken")

func TestAMessageIsWrittenWholeOrNotAtAll(t *testing.T) {
	appendText := func(dst []byte, v any) ([]byte, error) { return append(dst, v.(string)...), nil }
	failHalfway := func(dst []byte, _ any) ([]byte, error) { return append(dst, "half"...), errBroken }

	var out bytes.Buffer
	if err := buffers.WriteMessage(&out, "whole", appendText); err != nil {
		t.Fatal(err)
	}
	if err := buffers.WriteMessage(&out, "", failHalfway); !errors.Is(err, errBroken) || out.String() != "whole" {
		t.Errorf("a failure gave %v and left %q", err, &out)
	}
	_, closed := io.Pipe()
	_ = closed.Close()
	if err := buffers.WriteMessage(closed, "whole", appendText); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the writer's error came back as %v", err)
	}
}

func TestAMessageIsDecodedOnlyOnceItIsReadToItsEnd(t *testing.T) {
	setText := func(data []byte, v any) error {
		*v.(*string) = string(data)
		return nil
	}
	long := strings.Repeat("0123456789", 10_000)
	for _, src := range []io.Reader{bytes.NewBufferString(long), iotest.HalfReader(strings.NewReader(long))} {
		var got string
		if err := buffers.ReadMessage(src, &got, setText); err != nil || got != long {
			t.Errorf("a %T gave %d bytes and %v", src, len(got), err)
		}
	}
	var got string
	cut := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errBroken))
	if err := buffers.ReadMessage(cut, &got, setText); !errors.Is(err, errBroken) || got != "" {
		t.Errorf("a broken reader gave %q and %v", got, err)
	}
}
