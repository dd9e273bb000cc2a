package stream

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/wire/binwire"
)

// A spoiler hands out a record in small reads. While the record is incomplete, it replaces one byte that the
// buffer has long had with one that would end the record. A scan that starts again after a read trips on that.
type spoiler struct {
	buffer *Buffer
	record []byte
	given  int
	ending byte
}

func (s *spoiler) Read(p []byte) (int, error) {
	const packet, spoilt = 1460, 2 * longStart
	if s.given == len(s.record) {
		return 0, io.EOF
	}
	n := copy(p[:min(packet, len(p))], s.record[s.given:])
	s.given += n
	if unread := s.buffer.Unread(); len(unread) > spoilt+packet {
		unread[spoilt] = s.ending
		if s.given == len(s.record) {
			unread[spoilt] = s.record[s.buffer.Offset+spoilt]
		}
	}
	return n, nil
}

func TestAFramingDoesNotScanAgainAfterEachRead(t *testing.T) {
	const length = 1 << 20
	digits := strings.Repeat("1", length)
	ones := bytes.Repeat([]byte{1}, length)
	for name, c := range map[string]struct {
		framing Framing
		record  string
		ending  byte
		want    int
	}{
		"a line":              {&Lines{}, digits + "\n", '\n', length + 1},
		"a number":            {&Elements{}, "[" + digits + "]", ',', length},
		"a string":            {&Elements{}, `["` + digits + `"]`, '"', length + 2},
		"an array":            {&Elements{}, "[[" + digits + "]]", ']', length + 2},
		"a CBOR array":        {NewItems(binwire.CBOR), "\x9f" + string(ones) + "\xff", 0xff, length + 2},
		"a MessagePack array": {NewItems(binwire.MsgPack), "\xdd\x00\x10\x00\x00" + string(ones), 0xc1, length + 5},
	} {
		var b Buffer
		b.From = &spoiler{buffer: &b, record: []byte(c.record), ending: c.ending}
		if n, _, err := c.framing.Next(&b, 2*length); n != c.want || err != nil {
			t.Errorf("%s: got %d bytes and %v, want %d", name, n, err, c.want)
		}
	}
}
