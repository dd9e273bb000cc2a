package compatproto

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	yard "github.com/marshalyard/yard/compat/proto"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
	"github.com/marshalyard/yard/peers/messages"
)

var scale = flag.Int("scale", 1, "multiplies the number of random messages")

var sorted = proto.MarshalOptions{Deterministic: true, AllowPartial: true}

// allTypes returns an empty message of each registered type, by name.
func allTypes() (all []proto.Message) {
	protoregistry.GlobalTypes.RangeMessages(func(t protoreflect.MessageType) bool {
		if !t.Descriptor().IsMapEntry() {
			all = append(all, t.New().Interface())
		}
		return true
	})
	slices.SortFunc(all, func(a, b proto.Message) int { return strings.Compare(name(a), name(b)) })
	return all
}

func name(m proto.Message) string { return string(proto.MessageName(m)) }

// rounds gives a type with many fields more random messages.
func rounds(m proto.Message) int { return *scale * (3 + m.ProtoReflect().Descriptor().Fields().Len()) }

func newGenerator(seed int) *messages.Generator {
	return &messages.Generator{Rand: rand.New(rand.NewPCG(uint64(seed), 17)), Unknown: true, Invalid: true}
}

// sameError reports whether two errors read the same. Where several required fields are
// missing in a map or in extensions, protobuf-go itself names any of them.
func sameError(got, want error) bool {
	if got == nil || want == nil {
		return got == nil && want == nil
	}
	bothPartial := strings.Contains(got.Error(), "required field") && strings.Contains(want.Error(), "required field")
	return errors.Is(got, proto.Error) == errors.Is(want, proto.Error) && (got.Error() == want.Error() || bothPartial)
}

func checkMarshal(t *testing.T, m proto.Message, allowPartial bool) {
	t.Helper()
	options := proto.MarshalOptions{Deterministic: true, AllowPartial: allowPartial}
	got, gotErr := yard.MarshalOptions(options).Marshal(m)
	want, wantErr := options.Marshal(m)
	if !sameError(gotErr, wantErr) || wantErr == nil && !bytes.Equal(got, want) {
		t.Fatalf("%s: wrote %.200x (%v), want %.200x (%v)", name(m), got, gotErr, want, wantErr)
	}
	if wantErr != nil {
		return
	}
	// Without the option, only the order of a map's entries may differ.
	unsorted, err := yard.MarshalOptions{AllowPartial: true}.MarshalAppend([]byte("prefix"), m)
	unsorted, hasPrefix := bytes.CutPrefix(unsorted, []byte("prefix"))
	gotBack, wantBack, reader := messages.New(m), messages.New(m), proto.UnmarshalOptions{AllowPartial: true}
	isSame := (reader.Unmarshal(unsorted, gotBack) == nil) == (reader.Unmarshal(want, wantBack) == nil) && proto.Equal(gotBack, wantBack)
	if err != nil || !hasPrefix || len(unsorted) != len(want) || !isSame {
		t.Fatalf("%s: appended %.200x (%v), want the fields of %.200x", name(m), unsorted, err, want)
	}
}

// checkUnmarshal decodes data into copies of before, with both libraries.
func checkUnmarshal(t *testing.T, before proto.Message, data []byte, options proto.UnmarshalOptions) {
	t.Helper()
	got, want := proto.Clone(before), proto.Clone(before)
	input := bytes.Clone(data)
	gotErr, wantErr := yard.UnmarshalOptions(options).Unmarshal(input, got), options.Unmarshal(data, want)
	clear(input)
	what := func() string { return fmt.Sprintf("%s with %+v from %.400x", name(before), options, data) }
	// In a type with lazy fields, protobuf-go has other words for malformed input, and leaves a message that cannot be used.
	if gotErr != nil && wantErr != nil && !options.NoLazyDecoding && name(before) == "kinds.hidden.Hidden" {
		return
	}
	if !sameError(gotErr, wantErr) {
		t.Fatalf("%s: got the error %v, want %v", what(), gotErr, wantErr)
	}
	gotBytes, gotErr := sorted.Marshal(got)
	if wantErr != nil {
		return // The message need only be usable.
	}
	wantBytes, wantErr := sorted.Marshal(want)
	if !proto.Equal(got, want) || !sameError(gotErr, wantErr) || !bytes.Equal(gotBytes, wantBytes) {
		t.Fatalf("%s: got %.400x, want %.400x", what(), gotBytes, wantBytes)
	}
	checkMarshal(t, got, true)
}

// optionsFrom returns the options that some bits choose.
func optionsFrom(bits uint8) proto.UnmarshalOptions {
	options := proto.UnmarshalOptions{Merge: bits&1 != 0, AllowPartial: bits&2 != 0, DiscardUnknown: bits&12 == 12, NoLazyDecoding: bits&12 == 4}
	if bits&16 != 0 {
		options.RecursionLimit = int(bits >> 5)
	}
	if bits&0xF0 == 0xE0 {
		options.Resolver = new(protoregistry.Types)
	}
	return options
}

// damaged returns data with a random change, which often leaves it valid but unusual.
func damaged(r *rand.Rand, data []byte) []byte {
	data = bytes.Clone(data)
	at := r.IntN(len(data) + 1)
	switch choice := r.IntN(7); {
	case at == len(data), choice == 0:
		tag := protowire.EncodeTag(protowire.Number(r.IntN(50)), protowire.Type(r.IntN(6)))
		// The tag is longer than it need be.
		return append(data, byte(tag)|0x80, byte(tag>>7)|0x80, 0, 0)
	case choice == 1:
		return data[:at]
	case choice == 2:
		data[at] ^= 1 << r.IntN(8)
	case choice == 3:
		data[at] = byte(r.Uint32())
	case choice == 4:
		return slices.Insert(data, at, bytes.Repeat([]byte{0xFF}, r.IntN(11))...)
	default:
		return shuffled(r, append(data, data...))
	}
	return data
}

// shuffled returns the fields of data in a random order.
func shuffled(r *rand.Rand, data []byte) []byte {
	var fields [][]byte
	for len(data) > 0 {
		_, _, n := protowire.ConsumeField(data)
		if n < 0 {
			n = len(data)
		}
		fields, data = append(fields, data[:n]), data[n:]
	}
	r.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	return bytes.Join(fields, nil)
}

func TestEveryGeneratedTypeButAMessageSetIsRecognized(t *testing.T) {
	for _, m := range allTypes() {
		want := mem.HasRawAccess() && !strings.Contains(name(m), "MessageSetWireFormatMessage")
		if layout, _ := msglayout.Of(m); (layout != nil) != want {
			t.Errorf("%s has the layout %v", name(m), layout)
		}
	}
}

func TestRandomMessagesAreWrittenAsProtobufGoDoes(t *testing.T) {
	for seed, like := range allTypes() {
		g := newGenerator(seed)
		for i := range rounds(like) {
			checkMarshal(t, g.Message(like), i%2 == 0)
		}
	}
}

func TestRandomAndDamagedMessagesAreReadAsProtobufGoDoes(t *testing.T) {
	for seed, like := range allTypes() {
		g := newGenerator(seed)
		for range rounds(like) {
			data, _ := sorted.Marshal(g.Message(like)) // After an error, it is what was written so far.
			checkUnmarshal(t, like, data, proto.UnmarshalOptions{})
			checkUnmarshal(t, g.Message(like), data, optionsFrom(uint8(g.Rand.Uint32())))
			checkUnmarshal(t, like, damaged(g.Rand, data), optionsFrom(uint8(g.Rand.Uint32())))
		}
	}
}

func TestTheBenchmarksMessagesAgree(t *testing.T) {
	for _, set := range messages.All {
		t.Run(set.Name, func(t *testing.T) {
			all, err := set.Load(os.Getenv("YARD_TEST_DATA"))
			if errors.Is(err, messages.ErrNoFolder) {
				t.Skip(err)
			}
			if err != nil {
				t.Fatal(err)
			}
			for _, m := range all[:min(len(all), 20)] {
				checkMarshal(t, m, false)
				data, _ := sorted.Marshal(m)
				checkUnmarshal(t, m, data, proto.UnmarshalOptions{})
			}
		})
	}
}

func FuzzUnmarshal(f *testing.F) {
	var types []proto.Message
	for _, like := range allTypes() {
		descriptor := like.ProtoReflect().Descriptor()
		isRich := descriptor.Fields().Len() >= 12 || descriptor.ExtensionRanges().Len() > 0
		if isRich || strings.HasPrefix(name(like), "kinds.") || name(like) == "google.protobuf.Value" {
			types = append(types, like)
		}
	}
	for i, like := range types {
		g := newGenerator(i)
		for range 4 {
			if data, _ := sorted.Marshal(g.Message(like)); len(data) < 2000 {
				f.Add(uint8(i), uint8(g.Rand.Uint32()), data)
			}
		}
	}
	f.Fuzz(func(t *testing.T, which, options uint8, data []byte) {
		before := messages.New(types[int(which)%len(types)])
		if options&1 != 0 {
			// It merges into whatever the first half gives.
			_ = proto.UnmarshalOptions{NoLazyDecoding: true}.Unmarshal(data[:len(data)/2], before)
		}
		checkUnmarshal(t, before, data, optionsFrom(options))
	})
}
