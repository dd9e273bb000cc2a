package cpuprofile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

// stacks maps a stack to its number of samples. A stack has its outermost function first, with " > " before
// a call and " + " before a call that was inlined. A function may have its file after " in ".
type stacks map[string]int64

func (all stacks) profile() *profile.Profile {
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		Period:     1e7,
	}
	for stack, count := range all {
		sample := &profile.Sample{Value: []int64{count, count * p.Period}}
		for _, calls := range slices.Backward(strings.Split(stack, " > ")) {
			location := &profile.Location{ID: uint64(len(p.Location) + 1)}
			for _, call := range slices.Backward(strings.Split(calls, " + ")) {
				name, file, _ := strings.Cut(call, " in ")
				function := &profile.Function{ID: uint64(len(p.Function) + 1), Name: name, Filename: file}
				p.Function = append(p.Function, function)
				location.Line = append(location.Line, profile.Line{Function: function})
			}
			p.Location = append(p.Location, location)
			sample.Location = append(sample.Location, location)
		}
		p.Sample = append(p.Sample, sample)
	}
	return p
}

func encoded(t *testing.T, p *profile.Profile) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := p.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func (all stacks) summary(t *testing.T) *Summary {
	t.Helper()
	s, err := analyze(bytes.NewReader(encoded(t, all.profile())))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// digest has each library's title, its baseline, and its shares for encoding and decoding.
func digest(s *Summary) string {
	var parts []string
	for _, l := range s.Libraries {
		parts = append(parts, fmt.Sprintf("%s (%s) %v/%v", l.Title(), l.Baseline, l.Encode, l.Decode))
	}
	return strings.Join(parts, "; ")
}

const (
	gin  = "github.com/gin-gonic/gin"
	pb   = "google.golang.org/protobuf"
	idle = "main.other > crypto/sha256.Sum256"
)

func TestASampleCountsOnceForTheOutermostLibrary(t *testing.T) {
	const (
		encodes = "encoding/json (encoding/json) 40/0"
		decodes = "encoding/json (encoding/json) 0/40"
	)
	for stack, want := range map[string]string{
		"encoding/json.Marshal > main.Money.MarshalJSON > encoding/json.Unmarshal":              encodes,
		"encoding/json.Marshal > main.(*Order).MarshalJSON > main.easyjson12abEncodeMain":       encodes,
		"main.inlined + encoding/json.Unmarshal + encoding/json.checkValid > runtime.memmove":   decodes,
		"encoding/json.Unmarshal > encoding/json/v2.Unmarshal > encoding/json/jsontext.consume": decodes,
		"example.com/app/vendor/encoding/json.(*Decoder).Decode":                                decodes,
		"encoding/json/v2.MarshalWrite":                                                         "json/v2 (json/v2) 40/0",
		"github.com/goccy/go-json.Marshal > main.T.MarshalJSON > encoding/json.Marshal":         "goccy/go-json (goccy/go-json) 40/0",
		"github.com/json-iterator/go.(*frozenConfig).Unmarshal":                                 "jsoniter (jsoniter/compatible) 0/40",
		"github.com/vmihailenco/msgpack/v5.(*Decoder).Decode":                                   "vmihailenco/msgpack (vmihailenco/msgpack) 0/40",
		"gopkg.in/yaml%2ev3.Unmarshal":                                                          "YAML () 0/40",
		"github.com/bytedance/sonic.Marshal > sonic.jit.encode_main.Order":                      "sonic (sonic/default) 40/0",
		"github.com/bytedance/sonic.frozenConfig.Unmarshal":                                     "sonic (sonic/std) 0/40",
		"sonic.jit.decode_*example.com/app.Encoder":                                             "sonic (sonic/std) 0/40",
		"main.Reader.MarshalJSON in app/a_easyjson.go":                                          "easyjson (easyjson) 40/0",
		"main.easyjson6a975c40EncodeExampleComReadModel":                                        "easyjson (easyjson) 40/0",
		"example.com/app.(*Reader).MarshalMsg":                                                  "msgp (msgp) 40/0",
		"example.com/app.(*Encoder).UnmarshalVT":                                                "vtprotobuf (vtprotobuf) 0/40",
		"k8s.io/api/core/v1.(*Pod).Unmarshal in k8s.io/api@v0.30.0/generated.pb.go":             "gogo/protobuf () 0/40",
		pb + "/proto.Size": "protobuf-go (protobuf-go) 40/0",
		pb + "/encoding/protojson.Marshal > " + pb + "/proto.Unmarshal":                                "protojson (protojson) 40/0",
		yard + "/compat/json.Marshal > " + yard + "/internal/engine/jsonengine.run":                    "yard/json (yard/json) 40/0",
		yard + "/internal/adapterutil.(*Codec).Marshal > github.com/fxamacker/cbor/v2.(*mode).Marshal": "fxamacker/cbor (fxamacker/cbor+tuned) 40/0",
		"log/slog.(*Logger).Info > log/slog.appendJSONMarshal > encoding/json.(*Encoder).Encode":       "encoding/json in loggers () 40/0",

		// A framework's plug is a wrapper, and the library below it has the time.
		yard + "/transport/jsonx.built.Marshal > " + yard + "/compat/json.dropIn.Append":                                                               "yard/json (yard/json) 40/0",
		yard + "/contrib/echo/echo4.serializer.Deserialize > " + yard + "/transport/jsonx.(*recordedDecoder).Decode > encoding/json.(*Decoder).Decode": decodes,

		// A stream's time is not the library's, unless the stream is its buffer.
		"encoding/json.(*Encoder).Encode > compress/gzip.(*Writer).Write > compress/flate.deflate":       "",
		"encoding/json.(*Decoder).Decode > bufio.(*Reader).Read > net.(*conn).Read > syscall.Syscall":    "",
		"encoding/json.(*Encoder).Encode > " + gin + ".(*responseWriter).Write > runtime.mallocgc":       "",
		"encoding/json.Marshal > bytes.(*Buffer).WriteString > runtime.memmove":                          encodes,
		"encoding/gob.(*Encoder).Encode > main.(*tap).Write > encoding/json.Unmarshal > runtime.memmove": decodes,

		// These only look like serialization.
		"main.Map[go.shape.struct { M encoding/json.RawMessage },encoding/json.Decoder].func1": "",
		"example.com/encoding/json.Marshal":                                                    "",
		"encoding/jsonrpc.Marshal":                                                             "",
		"main.(*Buffer).Size in app/buffer.go":                                                 "",
		pb + "/proto.Clone > " + pb + "/internal/impl.(*listReflect).Append":                   "",
		yard + "/capture/internal/scrub.Message > encoding/json.Unmarshal":                     "",
	} {
		s := stacks{"main.handle > " + stack: 40, idle: 60}.summary(t)
		if got := digest(s); got != want {
			t.Errorf("%s:\n got %q\nwant %q", stack, got, want)
		}
	}
}

func TestTheCallerIsTheUsersOwnFunction(t *testing.T) {
	const marshal = " > encoding/json.Marshal"
	for stack, want := range map[string]Caller{
		"main.middleware > " + gin + ".(*Context).Next > shop/api.(*Server).list > " + gin + ".(*Context).JSON > " + gin + "/render.WriteJSON": {
			Function: "shop/api.(*Server).list", Through: gin + "/render",
		},
		"main.get > " + yard + "/capture.(*wrapper).Marshal > " + yard + "/rollout.(*Switch).Marshal > " + yard + "/internal/adapterutil.(*Codec).Marshal": {
			Function: "main.get",
		},
		"main.get > example.org/web.Reply in /go/pkg/mod/example.org/web@v1.2.0/reply.go": {Function: "main.get", Through: "example.org/web"},
		"main.get > main.Order.MarshalJSON":                                               {Function: "main.get"},
		"shop/api.Send[go.shape.[]shop/model.Order].func1":                                {Function: "shop/api.Send.func1"},
		"google.golang.org/grpc.(*Server).serve > google.golang.org/grpc.encode":          {Function: "google.golang.org/grpc.encode"},
	} {
		want.Shares = Shares{Share: 100, Encode: 100}
		if got := (stacks{stack + marshal: 100}).summary(t).Libraries[0].Callers; !slices.Equal(got, []Caller{want}) {
			t.Errorf("%s:\n got %+v\nwant %+v", stack, got, want)
		}
	}
}

func TestAStackThatLostItsStartFollowsTheWholeOnes(t *testing.T) {
	// Such a function of json/v2 is the same for both directions, but for its number.
	const recursive = "encoding/json/v2.makeStructArshaler.func3"
	deep := strings.Repeat(recursive+" > ", 63)
	s := stacks{
		"main.get > encoding/json.Unmarshal > encoding/json/v2.Unmarshal > " + recursive: 10,
		deep + "encoding/json/jsontext.(*Decoder).ReadToken":                             20,
		deep + "runtime.memmove":  30,
		deep + "net.(*conn).Read": 40,
	}.summary(t)
	wantCallers := []Caller{{Shares: Shares{Share: 50, Decode: 50}}, {Function: "main.get", Shares: Shares{Share: 10, Decode: 10}}}
	if got := digest(s); got != "encoding/json (encoding/json) 0/60" || !slices.Equal(s.Libraries[0].Callers, wantCallers) {
		t.Errorf("got %s, for %+v", got, s.Libraries[0].Callers)
	}
}

func TestTheCollectorIsSharedOutByTimeInTheAllocator(t *testing.T) {
	s := stacks{
		"main.get > encoding/json.Marshal":                                              10,
		"main.put > encoding/json.Unmarshal > runtime.mallocgc":                         8,
		"main.put > encoding/json.Unmarshal > runtime.mallocgc > runtime.gcAssistAlloc": 4,
		"main.put > encoding/xml.Marshal":                                               5,
		"main.other > runtime.newobject > runtime.mallocgc":                             4,
		"runtime.gcBgMarkWorker > runtime.gcDrain":                                      16,
		"runtime.bgsweep": 4,
		idle:              49,
	}.summary(t)
	// Decoding has 12 of the 16 samples in the allocator, and so 15 of the collector's 20.
	if got := digest(s); got != "encoding/json (encoding/json) 10/27; encoding/xml () 5/0" || s.Libraries[0].Collector != 15 {
		t.Errorf("got %s, with %v in the collector", got, s.Libraries[0].Collector)
	}
	if s.Share != 42 || s.Margin != 9.67 || s.Samples != 100 || s.Seconds != 1 {
		t.Errorf("got %+v", s)
	}
}
