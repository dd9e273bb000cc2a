package pbengine

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/engine"
)

type node struct {
	Text     string           `yard:"1"`
	Children []*node          `yard:"2"`
	ByName   map[string]*node `yard:"3"`
}

func appendDelimited(dst []byte, tag byte, content []byte) []byte {
	return append(binary.AppendUvarint(append(dst, tag), uint64(len(content))), content...)
}

// plainBytes encodes a node the slow and obvious way.
func plainBytes(n *node) (data []byte) {
	if n.Text != "" {
		data = appendDelimited(data, 0x0a, []byte(n.Text))
	}
	for _, child := range n.Children {
		data = appendDelimited(data, 0x12, plainBytes(child))
	}
	for name, child := range n.ByName {
		data = appendDelimited(data, 0x1a, appendDelimited(appendDelimited(nil, 0x0a, []byte(name)), 0x12, plainBytes(child)))
	}
	return data
}

func TestLengthsAreRightAtEveryDepth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	leaf := func() *node { return &node{Text: strings.Repeat("x", random.IntN(200))} }
	for depth := 90; depth < 300; depth += 3 {
		root := leaf()
		for range depth {
			if random.IntN(4) == 0 {
				root = &node{Children: []*node{leaf()}, ByName: map[string]*node{"k": root}}
			} else {
				root = &node{Children: []*node{leaf(), root, leaf()}}
			}
		}
		got, err := New(codec.Options{}).Append([]byte("before"), root)
		if err != nil || !bytes.Equal(got, append([]byte("before"), plainBytes(root)...)) {
			t.Fatalf("a value %d deep gave other bytes, or %v", depth, err)
		}
	}
}

func TestADeepValueIsNotMovedAtEachLevel(t *testing.T) {
	root := &node{Text: strings.Repeat("x", 1000)}
	for range 9990 {
		root = &node{Children: []*node{root}}
	}
	e := encoder{Engine: New(codec.Options{})}
	e.Start(nil, codec.MaxDepth)
	pointer, place := engine.Target(root)
	n := e.topLevel(pointer.Elem, place, 0)
	// Only the outer hundred levels move their contents.
	if n < 0 || e.moved > 110*n {
		t.Fatalf("moved %d bytes to write %d: %v", e.moved, n, e.Err())
	}
	back := new(node)
	if err := e.Unmarshal(e.Buffer[:n], back); err != nil || !reflect.DeepEqual(back, root) {
		t.Errorf("it came back changed, or with %v", err)
	}
}
