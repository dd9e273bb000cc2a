package convert

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/marshalyard/yard/internal/testkit"
)

func moduleFolder(t *testing.T, module string) string {
	t.Helper()
	folder, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(folder))
}

func TestTheMessagesOfProtobufsLibrariesAgreeWithProtojson(t *testing.T) {
	importPath := []string{
		moduleFolder(t, "google.golang.org/protobuf"),
		filepath.Join(moduleFolder(t, "github.com/bufbuild/protocompile"), "wellknownimports"),
	}
	for _, c := range [][2]string{
		{"google/protobuf/descriptor.proto", "FileDescriptorSet"},
		{"internal/testprotos/textpb2/test.proto", "KnownTypes"},
		{"internal/testprotos/textpb2/test.proto", "pb2.Extensions"},
		{"internal/testprotos/textpb2/test.proto", "Nests"},
		{"internal/testprotos/test3/test.proto", "TestAllTypes"},
	} {
		t.Run(c[1], func(t *testing.T) {
			agreeWithProtojson(t, Options{ImportPath: importPath, Protos: c[:1], Message: c[1]})
		})
	}
}

func TestConformanceAndOTLPMessagesAgreeWithProtojson(t *testing.T) {
	importPath := []string{os.Getenv("YARD_PROTOFILES")}
	if importPath[0] == "" {
		t.Skip("YARD_PROTOFILES is not set; make test fetches the public .proto files and sets it")
	}
	for _, c := range [][2]string{
		{"google/protobuf/test_messages_proto3.proto", "TestAllTypesProto3"},
		{"google/protobuf/test_messages_proto2.proto", "TestAllTypesProto2"},
		{"google/protobuf/test_messages_edition2023.proto", "TestAllTypesEdition2023"},
		{"opentelemetry/proto/collector/trace/v1/trace_service.proto", "ExportTraceServiceRequest"},
		{"opentelemetry/proto/collector/metrics/v1/metrics_service.proto", "ExportMetricsServiceRequest"},
	} {
		t.Run(c[1], func(t *testing.T) {
			agreeWithProtojson(t, Options{ImportPath: importPath, Protos: c[:1], Message: c[1]})
		})
	}
}

// agreeWithProtojson converts a stream of random messages in every direction.
func agreeWithProtojson(t *testing.T, options Options) {
	options.Framing = Delimited
	s := mustLoad(t, options)
	f := filler{Rand: rand.New(rand.NewPCG(1, 2)), schema: s}
	var wire []byte
	var standard, verbose bytes.Buffer
	// A small schema gets more messages, so that each is tested on about as much data.
	for len(wire) < 1000*testkit.Cases(20) {
		m := dynamicpb.NewMessage(s.root)
		f.message(m, 0)
		wire = protowire.AppendBytes(wire, must(proto.MarshalOptions{Deterministic: true}.Marshal(m)))
		if err := json.Compact(&standard, must(protojson.MarshalOptions{Resolver: s.types}.Marshal(m))); err != nil {
			t.Fatal(err)
		}
		standard.WriteByte('\n')
		other := protojson.MarshalOptions{Resolver: s.types, Multiline: true, UseProtoNames: true, UseEnumNumbers: true, EmitDefaultValues: true}
		verbose.Write(must(other.Marshal(m)))
	}
	check := func(what string, protoJSON bool, from, to Format, data, want string) {
		options.ProtoJSON = protoJSON
		if got, err := run(options, from, to, data); got != want || err != nil {
			t.Errorf("%s: got %d bytes and %v, want another %d", what, len(got), err, len(want))
		}
	}
	check("writing", true, Protobuf, JSON, string(wire), strings.TrimSuffix(standard.String(), "\n"))
	check("reading", true, JSON, Protobuf, standard.String(), string(wire))
	check("reading without --protojson", false, JSON, Protobuf, standard.String(), string(wire))
	check("reading what other options write", false, JSON, Protobuf, verbose.String(), string(wire))
	check("yard's own mapping", false, Protobuf, Protobuf, string(wire), string(wire))
}

func must(data []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return data
}

// A filler gives messages random values that Protobuf's JSON mapping can hold.
type filler struct {
	*rand.Rand
	*schema
}

func (f filler) message(m protoreflect.Message, depth int) {
	d := m.Descriptor()
	switch {
	case d.FullName() == timestampName:
		setSecondsAndNanos(m, f.Int64N(time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC).Unix()), f.Int32N(1e9))
	case d.FullName() == durationName:
		setSecondsAndNanos(m, -f.Int64N(maxDurationSeconds), -f.Int32N(1e9))
	case d.FullName() == fieldMaskName:
		m.Mutable(d.Fields().Get(0)).List().Append(protoreflect.ValueOfString("user.display_name"))
	case d.FullName() == valueName:
		texts := []string{`null`, `-1.5e300`, `"NaN"`, `[true,{}]`, `{"":{"@type":[]}}`}
		must(nil, protojson.Unmarshal([]byte(texts[f.IntN(len(texts))]), m.Interface()))
	case d.FullName() == anyName:
		names := []protoreflect.FullName{f.root.FullName(), anyName, emptyName, durationName, structName, "google.protobuf.BytesValue"}
		heldType, err := f.types.FindMessageByName(names[f.IntN(len(names))])
		must(nil, err)
		held := heldType.New()
		f.message(held, depth+1)
		m.Set(d.Fields().Get(0), protoreflect.ValueOfString("type.googleapis.com/"+string(held.Descriptor().FullName())))
		m.Set(d.Fields().Get(1), protoreflect.ValueOfBytes(must(proto.MarshalOptions{Deterministic: true}.Marshal(held.Interface()))))
	case !isMessageSet(d):
		f.fields(m, depth)
	}
}

func (f filler) fields(m protoreflect.Message, depth int) {
	d := m.Descriptor()
	var all []protoreflect.FieldDescriptor
	for i := range d.Fields().Len() {
		all = append(all, d.Fields().Get(i))
	}
	// The registry lists extensions in no fixed order, so they are found by number.
	for i := range d.ExtensionRanges().Len() {
		span := d.ExtensionRanges().Get(i)
		for number := span[0]; number < min(span[1], span[0]+200); number++ {
			if x, err := f.types.FindExtensionByNumber(d.FullName(), number); err == nil {
				all = append(all, x.TypeDescriptor())
			}
		}
	}
	// The top message gets about half of its fields, and one inside it about four, or most of them if it has few.
	wanted := 4
	if depth == 0 {
		wanted = max(wanted, len(all)/2)
	}
	for _, field := range all {
		isLeftOut := depth > 6 || f.IntN(max(len(all), wanted+1)) >= wanted
		switch {
		case isLeftOut && field.Cardinality() != protoreflect.Required:
		case field.IsList():
			list := m.Mutable(field).List()
			for range 1 + f.IntN(2) {
				list.Append(f.value(field, list.NewElement(), depth))
			}
		case field.IsMap():
			entries := m.Mutable(field).Map()
			key := f.value(field.MapKey(), field.MapKey().Default(), depth)
			entries.Set(key.MapKey(), f.value(field.MapValue(), entries.NewValue(), depth))
		default:
			m.Set(field, f.value(field, m.NewField(field), depth))
		}
	}
}

// value returns a random value of the same type as fresh.
func (f filler) value(field protoreflect.FieldDescriptor, fresh protoreflect.Value, depth int) protoreflect.Value {
	bits := f.Uint64() >> f.IntN(64)
	if f.IntN(2) == 0 {
		bits = ^bits
	}
	floats := []float64{math.Inf(1), math.Inf(-1), 1e21, f.NormFloat64(), float64(bits)}
	switch fresh.Interface().(type) {
	case bool:
		return protoreflect.ValueOfBool(bits&1 == 1)
	case int32:
		return protoreflect.ValueOfInt32(int32(bits))
	case int64:
		return protoreflect.ValueOfInt64(int64(bits))
	case uint32:
		return protoreflect.ValueOfUint32(uint32(bits))
	case uint64:
		return protoreflect.ValueOfUint64(bits)
	case float32:
		return protoreflect.ValueOfFloat32(float32(floats[f.IntN(len(floats))]))
	case float64:
		return protoreflect.ValueOfFloat64(floats[f.IntN(len(floats))])
	case string:
		return protoreflect.ValueOfString(string([]rune{f.Int32N(128), f.Int32N(0x20000)}))
	case []byte:
		return protoreflect.ValueOfBytes(protowire.AppendVarint(nil, bits))
	case protoreflect.EnumNumber:
		values := field.Enum().Values()
		return protoreflect.ValueOfEnum(values.Get(f.IntN(values.Len())).Number())
	}
	f.message(fresh.Message(), depth+1)
	return fresh
}
