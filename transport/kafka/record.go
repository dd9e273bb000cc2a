package kafka

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/transport"
	"github.com/marshalyard/yard/transport/internal/envelope"
)

// A maker makes records. It cuts small ones from blocks, and the allocations that this saves
// make up for the cost of the content-type header. It is for one goroutine at a time.
type maker struct {
	packer envelope.Packer
	// records and bytes are what is left of the current blocks.
	records []outgoing
	bytes   []byte
	// headers are the last record's. The next record shares them if it has the content type and compression of payload.
	headers []kgo.RecordHeader
	payload envelope.Payload
}

const (
	recordsInBlock = 32
	bytesInBlock   = 8 << 10
)

// record encodes v into a record that shares no memory with the packer.
func (m *maker) record(o *transport.Options, key string, v any) (*outgoing, error) {
	p, err := m.packer.Pack(o, key, v, false)
	if err != nil {
		return nil, err
	}
	sameHeaders := m.headers != nil && p.ContentType == m.payload.ContentType && p.Compression == m.payload.Compression
	if !sameHeaders {
		m.payload = envelope.Payload{ContentType: p.ContentType, Compression: p.Compression}
		m.headers = headersOf(p)
	}
	size := len(key) + len(p.Data)
	var (
		r      *outgoing
		memory []byte
	)
	if size > bytesInBlock/8 {
		r, memory = new(outgoing), make([]byte, size)
	} else {
		if len(m.records) == 0 {
			m.records = make([]outgoing, recordsInBlock)
		}
		// Even an empty value is cut from a block, since a nil one would be a tombstone.
		if len(m.bytes) <= size {
			m.bytes = make([]byte, bytesInBlock)
		}
		r, m.records = &m.records[0], m.records[1:]
		memory, m.bytes = m.bytes[:size:size], m.bytes[size:]
	}
	r.Value, r.Headers = memory[len(key):], m.headers
	if key != "" {
		r.Key = memory[:len(key):len(key)]
	}
	copy(r.Key, key)
	copy(r.Value, p.Data)
	return r, nil
}

// headersOf returns a payload's headers. Records share them, so they have no spare capacity,
// and a hook that adds a header gets a copy.
func headersOf(p envelope.Payload) []kgo.RecordHeader {
	headers := []kgo.RecordHeader{{Key: ContentTypeHeader, Value: []byte(p.ContentType)}}
	if p.Compression != transport.None {
		headers = append(headers, kgo.RecordHeader{Key: ContentEncodingHeader, Value: []byte(p.Compression)})
	}
	return slices.Clip(headers)
}
