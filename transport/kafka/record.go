package kafka

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/transport"
	"github.com/marshalyard/yard/transport/internal/envelope"
)

// A maker makes records, cutting small ones from blocks. That pays for the header.
type maker struct {
	packer  envelope.Packer
	records []outgoing
	bytes   []byte
	// headers are the last record's, and shared with the next if they fit it.
	headers []kgo.RecordHeader
	payload envelope.Payload
}

const (
	recordsInBlock = 32
	bytesInBlock   = 8 << 10
)

func (m *maker) record(o *transport.Options, key string, v any) (*outgoing, error) {
	p, err := m.packer.Pack(o, key, v, false)
	if err != nil {
		return nil, err
	}
	if m.headers == nil || p.ContentType != m.payload.ContentType || p.Compression != m.payload.Compression {
		m.payload, m.headers = envelope.Payload{ContentType: p.ContentType, Compression: p.Compression}, headersOf(p)
	}
	size, r := len(key)+len(p.Data), (*outgoing)(nil)
	var memory []byte
	if size > bytesInBlock/8 {
		r, memory = new(outgoing), make([]byte, size)
	} else {
		if len(m.records) == 0 {
			m.records = make([]outgoing, recordsInBlock)
		}
		if len(m.bytes) <= size { // and so never nil, which would be a tombstone
			m.bytes = make([]byte, bytesInBlock)
		}
		r, memory, m.records, m.bytes = &m.records[0], m.bytes[:size:size], m.records[1:], m.bytes[size:]
	}
	if r.Value, r.Headers = memory[len(key):], m.headers; key != "" {
		r.Key = memory[:len(key):len(key)]
	}
	copy(r.Key, key)
	copy(r.Value, p.Data)
	return r, nil
}

// headersOf leaves no spare room, so a hook that adds a header gets a copy.
func headersOf(p envelope.Payload) []kgo.RecordHeader {
	headers := []kgo.RecordHeader{{Key: ContentTypeHeader, Value: []byte(p.ContentType)}}
	if p.Compression != transport.None {
		headers = append(headers, kgo.RecordHeader{Key: ContentEncodingHeader, Value: []byte(p.Compression)})
	}
	return slices.Clip(headers)
}
