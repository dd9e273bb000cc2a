package cpuprofile

import (
	"regexp"
	"strings"
)

const (
	yard     = "github.com/marshalyard/yard"
	examples = yard + "/examples" // These are services like a user's.
)

// A library is one that serializes.
type library struct {
	name string
	// contenders has the library's names in yard bench, with the likeliest configuration first. It may be empty.
	contenders []string
	// packages has import paths, each with the packages below it.
	packages []string
	// verbs is set for a library that does other work too. Only the functions that it matches count.
	verbs *regexp.Regexp
	// isTunable reports whether the library writes other bytes through yard's adapter than it does by default.
	isTunable bool
}

// contender returns a library that has the same name in yard bench.
func contender(name string, packages ...string) *library {
	return &library{name: name, contenders: []string{name}, packages: packages}
}

// outsider returns a library that yard bench does not measure.
func outsider(name string, packages ...string) *library {
	return &library{name: name, packages: packages}
}

// forMessages marks a Protobuf runtime, which also clones, compares and reflects on messages.
func forMessages(l *library) *library {
	l.verbs = regexp.MustCompile(`(?i)marshal|\bsize|\bconsume`)
	return l
}

func tunable(l *library) *library {
	l.isTunable = true
	return l
}

// These libraries are also known by the code that they generate in a user's package, or by other marks.
var (
	easyjson   = contender("easyjson", "github.com/mailru/easyjson")
	msgp       = contender("msgp", "github.com/tinylib/msgp")
	vtprotobuf = forMessages(contender("vtprotobuf", "github.com/planetscale/vtprotobuf/types"))
	gogo       = forMessages(outsider("gogo/protobuf", "github.com/gogo/protobuf"))
	sonic      = &library{name: "sonic", contenders: []string{"sonic/std", "sonic/default"}, packages: []string{"github.com/bytedance/sonic"}}
)

// libraries is searched in order, so a package comes before any that it lies below.
var libraries = []*library{
	// Go 1.27's encoding/json calls these packages, but is then the outer frame.
	tunable(contender("json/v2", "encoding/json/v2", "encoding/json/jsontext", "encoding/json/internal", "github.com/go-json-experiment/json")),
	contender("encoding/json", "encoding/json"),
	{name: "jsoniter", contenders: []string{"jsoniter/compatible", "jsoniter/fastest"}, packages: []string{"github.com/json-iterator/go"}},
	contender("goccy/go-json", "github.com/goccy/go-json"),
	contender("segmentio/encoding", "github.com/segmentio/encoding/json"),
	tunable(contender("fxamacker/cbor", "github.com/fxamacker/cbor")),
	tunable(contender("vmihailenco/msgpack", "github.com/vmihailenco/msgpack", "gopkg.in/vmihailenco/msgpack.v2")),
	contender("gob", "encoding/gob"),
	contender("protojson", "google.golang.org/protobuf/encoding/protojson", "google.golang.org/protobuf/internal/encoding/json", "github.com/golang/protobuf/jsonpb"),
	forMessages(contender("protobuf-go", "google.golang.org/protobuf/proto", "google.golang.org/protobuf/internal/impl", "github.com/golang/protobuf/proto")),
	easyjson, msgp, vtprotobuf, gogo, sonic,

	// An engine is the outer frame only under a stream's methods, or in a stack that has lost its start.
	contender("yard/json", yard+"/codec/json", yard+"/compat/json", yard+"/internal/engine/jsonengine", yard+"/internal/engine/jsonstream"),
	contender("yard/cbor", yard+"/codec/cbor"),
	contender("yard/msgpack", yard+"/codec/msgpack"),
	contender("yard/compat-cbor", yard+"/compat/cbor"),
	contender("yard/compat-msgpack", yard+"/compat/msgpack"),
	outsider("yard's CBOR or MessagePack", yard+"/internal/engine/binengine"),
	contender("yard/protobuf", yard+"/codec/protobuf", yard+"/internal/engine/pbengine"),
	contender("yard/proto", yard+"/compat/proto", yard+"/internal/engine/msgengine"),
	contender("yard/protojson", yard+"/compat/protojson", yard+"/internal/engine/msgjson"),
	outsider("yard/dom", yard+"/dom"),

	outsider("encoding/xml", "encoding/xml"),
	outsider("prototext", "google.golang.org/protobuf/encoding/prototext"),
	outsider("hyperpb", "buf.build/go/hyperpb"),
	outsider("ugorji/go", "github.com/ugorji/go/codec", "github.com/hashicorp/go-msgpack"),
	outsider("sigs.k8s.io/json", "sigs.k8s.io/json"),
	outsider("YAML", "gopkg.in/yaml.v2", "gopkg.in/yaml.v3", "go.yaml.in/yaml", "sigs.k8s.io/yaml", "github.com/goccy/go-yaml"),
	outsider("BSON", "go.mongodb.org/mongo-driver/bson", "go.mongodb.org/mongo-driver/v2/bson"),
	outsider("Avro", "github.com/hamba/avro", "github.com/linkedin/goavro"),
	outsider("gjson", "github.com/tidwall/gjson"),
	outsider("fastjson", "github.com/valyala/fastjson"),
	outsider("jsonparser", "github.com/buger/jsonparser"),
	outsider("simdjson-go", "github.com/minio/simdjson-go"),
}

// libraryOf returns the library that a package is part of, or nil.
func libraryOf(pkg string) *library {
	for _, l := range libraries {
		if isWithin(pkg, l.packages...) {
			return l
		}
	}
	return nil
}

// generated has the names that code generators give to functions in a user's package.
var generated = []struct {
	library    *library
	function   *regexp.Regexp
	fileSuffix string
}{
	{easyjson, regexp.MustCompile(`\.(Marshal|Unmarshal)EasyJSON\b|^easyjson[0-9a-fA-F]+(En|De)code`), ""},
	{easyjson, regexp.MustCompile(`\.(Marshal|Unmarshal)JSON$`), "_easyjson.go"},
	{msgp, regexp.MustCompile(`\.(MarshalMsg|UnmarshalMsg|Msgsize)$`), ""},
	// Hand-written code has these two names as well.
	{msgp, regexp.MustCompile(`\.(EncodeMsg|DecodeMsg)$`), "_gen.go"},
	{vtprotobuf, regexp.MustCompile(`\.(Marshal|MarshalTo|MarshalToSizedBuffer|Unmarshal|Size)VT(Strict|Unsafe)?$`), ""},
	{gogo, regexp.MustCompile(`\.(Marshal|MarshalTo|MarshalToSizedBuffer|Unmarshal|Size)$`), ".pb.go"},
}

// A direction is encoding or decoding. The zero value is neither.
type direction int

const (
	encoding direction = iota + 1
	decoding
)

// Decoding is tried first, since "unmarshal" holds "marshal".
var (
	decodingWords = regexp.MustCompile(`(?i)unmarshal|decod|parse|consume|valid|wellformed|iterator|lexer|read|\bget|pick`)
	encodingWords = regexp.MustCompile(`(?i)marshal|encod|append|write|size|compact|indent|stream\b`)
)

// identify returns the library for which a function encodes or decodes, or nil. A library's function whose name
// gives no direction is passed over, and the frames that it calls decide.
func identify(f *frame, file string) (*library, direction) {
	l := libraryOf(f.pkg)
	if l == nil {
		l = generatorOf(f.function, file)
	} else if l.verbs != nil && !l.verbs.MatchString(f.function) {
		return nil, 0
	}
	if l == nil {
		return identifyCompiled(f.name)
	}
	// A type's name follows the verb in easyjson's functions, and may hold any word.
	words := f.function
	if i := strings.Index(words, "code"); l == easyjson && i >= 0 {
		words = words[:i+len("code")]
	}
	// In generated code the receiver is the user's type, so only the method counts.
	if libraryOf(f.pkg) == nil {
		words = words[strings.LastIndexByte(words, '.')+1:]
	}
	// Failing that, a package such as sonic's internal/decoder tells.
	for _, text := range []string{words, strings.TrimPrefix(f.pkg, rootOf(l, f.pkg))} {
		switch {
		case decodingWords.MatchString(text):
			return l, decoding
		case encodingWords.MatchString(text):
			return l, encoding
		}
	}
	return nil, 0
}

// rootOf returns the one of a library's paths that a package lies within, or else the package's own.
func rootOf(l *library, pkg string) string {
	for _, root := range l.packages {
		if isWithin(pkg, root) {
			return root
		}
	}
	return pkg
}

func generatorOf(function, file string) *library {
	for _, g := range generated {
		if strings.HasSuffix(file, g.fileSuffix) && g.function.MatchString(function) {
			return g.library
		}
	}
	return nil
}

// identifyCompiled knows the functions that sonic compiles at run time, which it names after a Go type.
func identifyCompiled(name string) (*library, direction) {
	switch name = strings.TrimPrefix(name, "sonic.jit."); {
	case strings.HasPrefix(name, "encode_"):
		return sonic, encoding
	case strings.HasPrefix(name, "decode_"):
		return sonic, decoding
	}
	return nil, 0
}
