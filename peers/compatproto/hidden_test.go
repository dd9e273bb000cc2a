package compatproto

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/marshalyard/yard/codec"
	yard "github.com/marshalyard/yard/compat/proto"
	"github.com/marshalyard/yard/compat/protojson"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/peers/pb/kinds"
)

func field(number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
}

func TestALazyFieldStaysAsItCame(t *testing.T) {
	const next, lazy = 14, 26
	twice := []byte{0x10, 1, 0x10, 2} // Decoding would drop the first value.
	for _, data := range [][]byte{field(lazy, twice), field(next, field(lazy, twice))} {
		m := new(kinds.Hidden)
		if err := yard.Unmarshal(data, m); err != nil {
			t.Fatal(err)
		}
		if got, err := yard.Marshal(m); err != nil || !bytes.Equal(got, data) {
			t.Errorf("got %x (%v), want %x", got, err, data)
		}
		if m.GetLazy().GetSmall()+m.GetNext().GetLazy().GetSmall() != 2 {
			t.Errorf("%x gives %v", data, m)
		}
	}
}

// withLazyFields returns a message that protobuf-go has decoded, leaving its lazy fields as bytes.
func withLazyFields(t *testing.T, data []byte, allowPartial bool) *kinds.Hidden {
	t.Helper()
	m := new(kinds.Hidden)
	if err := (proto.UnmarshalOptions{AllowPartial: allowPartial}).Unmarshal(data, m); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestUndecodedFieldsAreWrittenAsProtobufGoWritesThem(t *testing.T) {
	const blob, lazy, lazyList, needy = 12, 26, 27, 31
	twice := []byte{0x10, 1, 0x10, 2}
	long := slices.Concat(twice, field(blob, make([]byte, 3000)))
	for name, data := range map[string][]byte{
		"among other fields": slices.Concat(twice, field(lazy, twice), field(lazyList, twice), field(lazyList, nil)),
		"long":               slices.Concat(field(lazy, long), field(lazyList, long)),
		"in pieces":          slices.Concat(field(lazyList, twice), field(lazy, twice), field(lazyList, nil)),
		"in long pieces":     slices.Concat(field(lazyList, long), field(lazy, long), field(lazyList, nil), field(lazy, twice)),
		"partial":            field(lazy, field(needy, nil)),
	} {
		for _, options := range []proto.MarshalOptions{{}, {Deterministic: true}, {AllowPartial: true}} {
			got, gotErr := yard.MarshalOptions(options).Marshal(withLazyFields(t, data, name == "partial"))
			want, wantErr := options.Marshal(withLazyFields(t, data, name == "partial"))
			if !bytes.Equal(got, want) || fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
				t.Errorf("%s, %+v: got %x (%v), want %x (%v)", name, options, got, gotErr, want, wantErr)
			}
		}
	}
}

func TestManyGoroutinesWriteALazyFieldWhileOthersDecodeIt(t *testing.T) {
	const blob, lazy, lazyList = 12, 26, 27
	inner := field(blob, make([]byte, 20_000))
	data := slices.Concat(field(lazy, inner), field(lazyList, inner))
	wantJSON, _ := protojson.Marshal(withLazyFields(t, data, false))
	for range 200 {
		m := withLazyFields(t, data, false)
		var group sync.WaitGroup
		for _, options := range []yard.MarshalOptions{{Deterministic: true}, {}} {
			group.Go(func() {
				if got, err := options.Marshal(m); err != nil || !bytes.Equal(got, data) {
					t.Errorf("got %d bytes and %v", len(got), err)
				}
			})
			group.Go(func() {
				if got, err := protojson.Marshal(m); err != nil || !bytes.Equal(got, wantJSON) {
					t.Errorf("got %d bytes of JSON and %v", len(got), err)
				}
			})
		}
		group.Wait()
	}
}

func TestACycleBesideAnUndecodedFieldIsAnError(t *testing.T) {
	if !mem.HasRawAccess() {
		t.Skip("in this build every message goes to protobuf-go, which overflows the stack")
	}
	const lazy = 26
	m := withLazyFields(t, field(lazy, nil), false)
	m.SetNext(m)
	if _, err := yard.Marshal(m); !errors.Is(err, codec.ErrTooDeep) {
		t.Errorf("got %v", err)
	}
}

func TestACycleOfDynamicMessagesIsAnError(t *testing.T) {
	descriptor := new(kinds.Hidden).ProtoReflect().Descriptor()
	for _, name := range []protoreflect.Name{"next", "chosen_message", "group", "list", "by_name"} {
		// The cycle starts below the top, and has three messages.
		chain := make([]*dynamicpb.Message, 5)
		for i := range chain {
			chain[i] = dynamicpb.NewMessage(descriptor)
		}
		f := descriptor.Fields().ByName(name)
		for from, to := range []int{1, 2, 3, 4, 2} {
			switch m, next := chain[from], protoreflect.ValueOfMessage(chain[to]); {
			case f.IsList():
				m.Mutable(f).List().Append(next)
			case f.IsMap():
				m.Mutable(f).Map().Set(protoreflect.ValueOfString("key").MapKey(), next)
			default:
				m.Set(f, next)
			}
		}
		if _, err := yard.Marshal(chain[0]); !errors.Is(err, codec.ErrTooDeep) {
			t.Errorf("%s: Marshal gives %v", name, err)
		}
		if got, err := yard.Append([]byte("kept"), chain[0]); string(got) != "kept" || !errors.Is(err, codec.ErrTooDeep) {
			t.Errorf("%s: Append gives %q and %v", name, got, err)
		}
		if _, err := protojson.Marshal(chain[0]); !strings.Contains(fmt.Sprint(err), "contains itself") {
			t.Errorf("%s: protojson gives %v", name, err)
		}
	}
}

func TestADynamicMessageThatLacksARequiredFieldIsAnError(t *testing.T) {
	descriptor := new(kinds.Hidden).ProtoReflect().Descriptor()
	needy := descriptor.Fields().ByName("needy")
	for _, partial := range []protoreflect.Message{dynamicpb.NewMessage(needy.Message()), new(kinds.Needy).ProtoReflect()} {
		m := dynamicpb.NewMessage(descriptor)
		m.Set(needy, protoreflect.ValueOfMessage(partial))
		_, got := yard.Marshal(m)
		_, want := proto.Marshal(m)
		if got == nil || got.Error() != want.Error() {
			t.Errorf("%T gives %v, want %v", partial, got, want)
		}
	}
}

func TestSignallingNaNsHaveProtobufGosBits(t *testing.T) {
	const singles = 29
	nan := []byte{1, 0, 0x80, 0x7F}
	data := slices.Concat([]byte{0x4D}, nan, field(singles, slices.Concat([]byte{0x15}, nan)))
	checkUnmarshal(t, new(kinds.Hidden), data, proto.UnmarshalOptions{})
}

func TestNestingThroughExtensionsIsBounded(t *testing.T) {
	if !mem.HasRawAccess() {
		t.Skip("in this build every message goes to protobuf-go, which has no bound")
	}
	nested := func(levels int) (reversed []byte) {
		for range levels {
			head := protowire.AppendVarint(protowire.AppendTag(nil, 100, protowire.BytesType), uint64(len(reversed)))
			slices.Reverse(head)
			reversed = append(reversed, head...)
		}
		slices.Reverse(reversed)
		return reversed
	}
	checkUnmarshal(t, new(kinds.Hidden), nested(20), proto.UnmarshalOptions{RecursionLimit: 2})
	if err := yard.Unmarshal(nested(100_001), new(kinds.Hidden)); !errors.Is(err, proto.Error) {
		t.Errorf("got %v", err)
	}
}
