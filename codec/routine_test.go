package codec_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/wire/simd"
)

func TestTheExecutorsAgreeOnBytesAndErrors(t *testing.T) {
	source, failures, successes := testkit.NewSource(4), 0, 0
	for range testkit.Cases(1500) {
		v := source.Value(source.Struct(testkit.Unusual, source.IntN(4)))
		if source.IntN(2) == 0 {
			v = reflect.ValueOf(v).Elem().Interface()
		}
		// Deterministic maps make the bytes, and the first error, the same each time.
		options := codec.Options{Deterministic: true}
		options.Limits.MaxDepth = []int{0, 0, 1, 2, 3, 5, 12}[source.IntN(7)]
		options.NaN = []codec.NaN{codec.NaNError, codec.NaNNative}[source.IntN(2)]
		for _, c := range codecs(options) {
			var want string
			testkit.OnEachKernel(func(level simd.Level) {
				data, err := c.Append(make([]byte, 0, source.IntN(300)), v)
				got := fmt.Sprintf("%x, %v", data, err)
				if level == simd.Plain {
					want = got
				}
				// A binary format meets a map's entries in Go's order, and may fail on another first.
				inOrder := err == nil || c.Name() == "yard/json" || !strings.Contains(want, "/") || !hasMap(v)
				if got != want && inOrder {
					t.Fatalf("%s, %s, %T:\n got %.1000s\nwant %.1000s", c.Name(), level, v, got, want)
				}
				if err != nil {
					failures++
				} else {
					successes++
				}
			})
		}
	}
	if failures < successes/10 || successes < failures/10 {
		t.Errorf("%d failures and %d successes do not cover both", failures, successes)
	}
}

func hasMap(v any) bool {
	text := fmt.Sprintf("%T %+v", v, v)
	return strings.Contains(text, "map[") || strings.Contains(text, "Holder") || strings.Contains(text, "interface")
}

// A counted counts the calls of its marshaler.
type counted struct {
	calls *int
	err   error
}

func (c counted) MarshalText() ([]byte, error) {
	*c.calls++
	return []byte("text"), c.err
}

func (*counted) UnmarshalText([]byte) error { return nil }

type countedTree struct {
	Before counted                 `json:"before" yard:"1"`
	Name   string                  `json:"name" yard:"2"`
	List   []countedTree           `json:"list,omitempty" yard:"3"`
	ByName map[string]*countedTree `json:"by_name,omitempty" yard:"4"`
	Next   *countedTree            `json:"next,omitempty" yard:"5"`
}

func TestEachMarshalerRunsOnceAlsoWhenTheCallFails(t *testing.T) {
	const depth = 18
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		testkit.OnEachKernel(func(level simd.Level) {
			for _, failure := range []error{nil, errors.New("it failed")} {
				var calls [depth]int
				node, path := countedTree{Before: counted{&calls[0], failure}}, "/before"
				for i := 1; i < depth; i++ {
					// The name is long, so that the buffer has to grow on the way.
					child, parent := node, countedTree{Before: counted{calls: &calls[i]}, Name: strings.Repeat("n", 300)}
					switch i % 3 {
					case 0:
						parent.List, path = []countedTree{child}, "/list/0"+path
					case 1:
						parent.ByName, path = map[string]*countedTree{"k": &child}, "/by_name/k"+path
					default:
						parent.Next, path = &child, "/next"+path
					}
					node = parent
				}
				_, err := c.Append(nil, &node)
				if failure != nil {
					wantError(t, err, failure, path)
				} else if err != nil {
					t.Fatal(err)
				}
				for i, n := range calls {
					if n != 1 {
						t.Errorf("%s: the marshaler at height %d ran %d times", level, i, n)
					}
				}
			}
		})
	})
}

// An emptier empties a map when it is encoded.
type emptier map[string]any

func (e emptier) MarshalText() ([]byte, error) {
	clear(e)
	return []byte("emptied"), nil
}

func TestAMapThatLosesEntriesOnTheWayIsNotWrittenShort(t *testing.T) {
	for _, c := range codecs(codec.Options{}) {
		if c.Name() == "yard/protobuf" {
			continue
		}
		members := map[string]any{}
		members["a"], members["b"] = emptier(members), emptier(members)
		data, err := c.Marshal(members)
		if errors.Is(err, codec.ErrUnsupported) {
			continue
		}
		var back map[string]string
		if err = errors.Join(err, c.Unmarshal(data, &back)); err != nil || len(back) != 2 {
			t.Errorf("%s wrote %x: %v", c.Name(), data, err)
		}
	}
}
