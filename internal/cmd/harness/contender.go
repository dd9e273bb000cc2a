package harness

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/worker"
)

// The contenders that can be the baseline.
const (
	Standard   = "encoding/json"
	ProtobufGo = "protobuf-go"
	ProtoJSON  = "protojson"
)

// Other contenders that need special care.
const (
	VTProtobuf = "vtprotobuf"
	Hyperpb    = "hyperpb" // Hyperpb only decodes, and not into the user's type.
)

// A Contender is a row of the typed mode.
type Contender struct {
	Name string
	// Format is the media type of what it writes, or "" if no other contender has that.
	Format string
	// Package is yard's package for the codec, and Call is the function there that returns it.
	Package, Call string
	// Module is the library's, or "" for Go's and yard's own.
	Module string
	// Generator is the tool that must be run on the user's types, if any.
	Generator string
}

// general has the contenders that take any type.
var general = []Contender{
	{Standard, mediatype.JSON, "adapter/stdjson", "Codec", "", ""},
	{"json/v2", mediatype.JSON, "adapter/jsonv2", "Codec", "github.com/go-json-experiment/json", ""},
	{"jsoniter/compatible", mediatype.JSON, "adapter/jsoniter", "Compatible", "github.com/json-iterator/go", ""},
	{"jsoniter/fastest", mediatype.JSON, "adapter/jsoniter", "Fastest", "github.com/json-iterator/go", ""},
	{"goccy/go-json", mediatype.JSON, "adapter/goccy", "Codec", "github.com/goccy/go-json", ""},
	{"segmentio/encoding", mediatype.JSON, "adapter/segmentio", "Codec", "github.com/segmentio/encoding", ""},
	{"sonic/std", mediatype.JSON, sonicPackage, "Std", "github.com/bytedance/sonic", ""},
	{"sonic/default", mediatype.JSON, sonicPackage, "Default", "github.com/bytedance/sonic", ""},
	{"easyjson", mediatype.JSON, "adapter/easyjson", "Codec", "github.com/mailru/easyjson", easyjsonTool},
	{"fxamacker/cbor", mediatype.CBOR, "adapter/fxamacker", "Codec", "github.com/fxamacker/cbor/v2", ""},
	{"vmihailenco/msgpack", mediatype.MsgPack, "adapter/vmihailenco", "Codec", "github.com/vmihailenco/msgpack/v5", ""},
	{"msgp", mediatype.MsgPack, "adapter/msgp", "Codec", "github.com/tinylib/msgp", msgpTool},
	{ProtobufGo, mediatype.Protobuf, "adapter/protobufgo", "Codec", "google.golang.org/protobuf", protoTool},
	{ProtobufGo + worker.ConvertSuffix, mediatype.Protobuf, "adapter/protobufgo", "Codec", "google.golang.org/protobuf", protoTool},
	{VTProtobuf, mediatype.Protobuf, "adapter/vtprotobuf", "Codec", "github.com/planetscale/vtprotobuf", vtTool},
	{VTProtobuf + worker.ConvertSuffix, mediatype.Protobuf, "adapter/vtprotobuf", "Codec", "github.com/planetscale/vtprotobuf", vtTool},
	{"gob", "", "adapter/gob", "Codec", "", ""},
	{"yard/json", mediatype.JSON, "codec/json", "Default", "", ""},
	{"yard/cbor", mediatype.CBOR, "codec/cbor", "Default", "", ""},
	{"yard/msgpack", mediatype.MsgPack, "codec/msgpack", "Default", "", ""},
	{"yard/protobuf", mediatype.Protobuf, "codec/protobuf", "Default", "", ""},
	{"yard/compat-cbor", mediatype.CBOR, "compat/cbor", "Codec", "", ""},
	{"yard/compat-msgpack", mediatype.MsgPack, "compat/msgpack", "Codec", "", ""},
}

// messagesOnly has the contenders that take only generated Protobuf messages.
var messagesOnly = []Contender{
	{Hyperpb, mediatype.Protobuf, Hyperpb, "", hyperpbModule, ""},
	{"yard/proto", mediatype.Protobuf, "compat/proto", "Codec", "", ""},
	{ProtoJSON, mediatype.ProtoJSON, "adapter/protojson", "Codec", "google.golang.org/protobuf", ""},
	{"yard/protojson", mediatype.ProtoJSON, "compat/protojson", "Codec", "", ""},
}

var contenders = slices.Concat(general, messagesOnly)

const (
	sonicPackage = "adapter/sonic"
	easyjsonTool = "easyjson"
	msgpTool     = "msgp"
	protoTool    = "protoc-gen-go"
	vtTool       = "protoc-gen-go-vtproto"
)

// Names lists the contenders that take any type.
func Names() []string { return namesOf(general) }

// AllNames lists those, and then the contenders that take only generated messages.
func AllNames() []string { return namesOf(contenders) }

// MessageNames lists the contenders that a generated message gets unless the user chooses others.
func MessageNames() []string {
	return append([]string{ProtobufGo, VTProtobuf}, namesOf(messagesOnly)...)
}

func namesOf(list []Contender) []string {
	names := make([]string, len(list))
	for i, c := range list {
		names[i] = c.Name
	}
	return names
}

// Lookup returns the contender with one of those names, which may end in worker.TunedSuffix.
func Lookup(name string) Contender {
	return contenders[slices.Index(AllNames(), strings.TrimSuffix(name, worker.TunedSuffix))]
}

// IsYards reports whether the contender is one of yard's own codecs, and not an adapter.
func (c Contender) IsYards() bool { return strings.HasPrefix(c.Name, "yard/") }

// IsReadOnly reports whether the contender is a lab.ReadOnly.
func (c Contender) IsReadOnly() bool { return c.Name == Hyperpb }

// WritesJSON reports whether the contender writes JSON, in encoding/json's mapping or in Protobuf's.
func (c Contender) WritesJSON() bool { return mediatype.Syntax(c.Format) == mediatype.JSON }

// NeedsMirror reports whether the contender runs on code that is generated for a copy of the type.
func (c Contender) NeedsMirror(t *Target) bool {
	switch c.Generator {
	case easyjsonTool:
		return !slices.Contains(t.Methods, "UnmarshalEasyJSON")
	case msgpTool:
		return !slices.Contains(t.Methods, "UnmarshalMsg")
	case protoTool, vtTool:
		return !t.IsMessage()
	}
	return false
}

// Import returns the import path of the contender's package.
func (c Contender) Import() string { return yardModule + "/" + c.Package }

// Expression returns Go that gives the codec.
func (c Contender) Expression() string { return path.Base(c.Package) + "." + c.Call + "()" }

// A unit is a generated package that lists the codecs of one library. Each is compiled
// apart, so one that fails takes no other with it.
type unit struct {
	members []Contender
	files   files
	// target holds the unit's package. A unit that is shared serves every type of the program, and any other only that one.
	target   *Target
	isShared bool
	// awaitsEasyJSON is the mirror on which that generator is to run, or nil.
	awaitsEasyJSON *mirror
}

// codecsName is a unit's list. No type from a schema can have the name.
const codecsName = exportPrefix + "Codecs"

// folder returns the unit's folder. Its name tells compat/cbor from codec/cbor.
func (u *unit) folder() string {
	return path.Base(strings.Replace(u.members[0].Package, "compat/", "compat", 1))
}

// add puts a file into the unit's package. Its source starts after the package clause.
func (u *unit) add(name, format string, args ...any) {
	u.files[u.folder()+"/"+name] = fmt.Appendf([]byte("package unit\n\n"), format, args...)
}

// list adds the file that lists the codecs.
func (u *unit) list(expression string) {
	u.add("codecs.go", "import (\n\t%q\n\t%q\n)\n\nvar %s yardbridge.Codecs = %s\n", u.members[0].Import(), bridgePackage, codecsName, expression)
}

// A skip is a reason why a contender does not apply, which is no fault of its own.
type skip string

func (s skip) Error() string { return string(s) }

// generate writes the unit's files.
func (h *Harness) generate(ctx context.Context, t *Target, u *unit) error {
	c := u.members[0]
	switch mirrored := c.NeedsMirror(t); {
	case mirrored && c.Generator == easyjsonTool:
		return mirrorForEasyJSON(t, u)
	case mirrored && c.Generator == msgpTool:
		return h.generateMsgp(t, u)
	case mirrored:
		return generateProtobuf(ctx, t, u)
	case c.Generator == vtTool && t.VTWrapper() != "":
		wrapVT(t, u)
		return nil
	case c.Generator == vtTool && !slices.Contains(t.Methods, "UnmarshalVT"):
		if err := h.addVTMethods(ctx, t); err != nil {
			return err
		}
	case c.Name == Hyperpb:
		return h.addHyperpb(ctx, t, u)
	case c.Package == sonicPackage:
		u.add("native.go", "import %q\n\nfunc init() {\n\tif !sonic.Native() {\n\t\t%s = nil\n\t}\n}\n", c.Import(), codecsName)
	}
	list := ""
	for _, member := range u.members {
		list += member.Expression() + ", "
	}
	u.list("yardbridge.Codecs{" + list + "}")
	return nil
}
