package schema_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/reflect/protoreflect"
	"pgregory.net/rapid"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/testkit/property"
)

// inferSound infers a schema, and fails unless its Go and its .proto compile, its type gives the
// samples back, and they satisfy its JSON Schema.
func inferSound(t rapid.TB, name string, messages ...string) (*schema.Schema, []string) {
	t.Helper()
	var samples schema.Samples
	for _, message := range messages {
		if err := samples.Add([]byte(message)); err != nil {
			t.Fatalf("%.200s: %v", message, err)
		}
	}
	s, notes := samples.Infer(name)
	if again, _ := samples.Infer(name); !reflect.DeepEqual(s, again) {
		t.Fatalf("a second inference differs from the first")
	}
	requireValidGo(t, s)
	requireValidProto(t, s)
	goType, validate := s.GoType(), validator(t, s)
	for _, message := range messages {
		requireRoundTrip(t, s, goType, message)
		if err := validate(message); err != nil {
			t.Fatalf("%.200s: %.500v", message, err)
		}
	}
	return s, notes
}

// stubImporter declares just the types that inferred code uses, which is far quicker than loading their packages.
type stubImporter struct{}

func (stubImporter) Import(path string) (*types.Package, error) {
	p := types.NewPackage(path, filepath.Base(path))
	for _, name := range map[string][]string{"time": {"Time", "Duration"}, "encoding/json": {"Number", "RawMessage"}}[path] {
		p.Scope().Insert(types.NewNamed(types.NewTypeName(token.NoPos, p, name, nil), types.Typ[types.String], nil).Obj())
	}
	p.MarkComplete()
	return p, nil
}

func requireValidGo(t rapid.TB, s *schema.Schema) {
	t.Helper()
	source, err := s.Go(schema.GoStyle{Package: "p"})
	if err != nil {
		t.Fatal(err)
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	p, err := (&types.Config{Importer: stubImporter{}}).Check("p", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	want := []string{s.Name}
	for _, declared := range s.Structs {
		want = append(want, declared.Name)
	}
	slices.Sort(want)
	if got := p.Scope().Names(); !slices.Equal(got, slices.Compact(want)) || slices.ContainsFunc(got, func(name string) bool { return !token.IsExported(name) }) {
		t.Fatalf("declared %v, want the exported %v", got, want)
	}
}

func requireValidProto(t rapid.TB, s *schema.Schema) {
	t.Helper()
	text, err := s.Proto("p.v1")
	if err != nil {
		t.Fatal(err)
	}
	source := &protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(map[string]string{"p.proto": text})}
	files, err := (&protocompile.Compiler{Resolver: protocompile.WithStandardImports(source)}).Compile(context.Background(), "p.proto")
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	messages, first := files[0].Messages(), s.Name
	if s.Root.Kind == schema.Pointer && s.Root.Elem.Kind == schema.Object {
		first = s.Root.Elem.Name
	}
	if got := string(messages.Get(0).Name()); got != first {
		t.Fatalf("the first message is %s, want %s", got, first)
	}
	for _, declared := range s.Structs {
		if m := messages.ByName(protoreflect.Name(declared.Name)); m == nil || m.Fields().Len() != len(declared.Fields) {
			t.Fatalf("no message matches the struct %s\n%s", declared.Name, text)
		}
	}
}

func requireRoundTrip(t rapid.TB, s *schema.Schema, goType reflect.Type, message string) {
	t.Helper()
	v := reflect.New(goType).Interface()
	if err := json.Unmarshal([]byte(message), v); err != nil {
		t.Fatalf("%.200s: %v", message, err)
	}
	back, err := json.Marshal(v)
	if err != nil {
		t.Fatalf("%.200s: %v", message, err)
	}
	want, _ := fidelity.Tree([]byte(message))
	got, _ := fidelity.Tree(back)
	fidelity.Trees(want, got, func(d fidelity.Difference) {
		// Only a field that was also absent has omitempty; the table of types holds that.
		nullAndAbsent := d.Want == "null" && d.Got == "nothing" && fieldAt(s, d.Path).OmitEmpty
		if d.Kind != fidelity.Respelled && !nullAndAbsent && !sameTime(d.Want, d.Got) {
			t.Fatalf("%.200s: %s was %s and came back as %s", message, d.Path, d.Want, d.Got)
		}
	})
}

func fieldAt(s *schema.Schema, path string) (f schema.Field) {
	steps, _ := dom.Steps(path)
	at := s.Root
	for _, step := range steps {
		if at.Kind == schema.Pointer {
			at = at.Elem
		}
		if at.Kind != schema.Object {
			f, at = schema.Field{}, at.Elem
			continue
		}
		fields := s.Struct(at.Name).Fields
		f = fields[slices.IndexFunc(fields, func(f schema.Field) bool { return f.Key == step })]
		at = f.Type
	}
	return f
}

func sameTime(a, b string) bool {
	var x, y time.Time
	return x.UnmarshalJSON([]byte(a)) == nil && y.UnmarshalJSON([]byte(b)) == nil && x.Format(time.RFC3339Nano) == y.Format(time.RFC3339Nano)
}

// outline writes a schema on one line, with ? after a field that has omitempty.
func outline(s *schema.Schema) string {
	expression := func(t *schema.Type) string { return t.Go(schema.GoStyle{}, map[string]bool{}) }
	var parts []string
	if s.Root.Kind != schema.Object {
		parts = append(parts, expression(s.Root))
	}
	for _, declared := range s.Structs {
		var fields []string
		for _, f := range declared.Fields {
			fields = append(fields, f.Name+map[bool]string{true: "?"}[f.OmitEmpty]+" "+expression(f.Type))
		}
		parts = append(parts, declared.Name+"{"+strings.Join(fields, "; ")+"}")
	}
	return strings.Join(parts, " ")
}

// wordKeys returns n members whose keys are distinct words, starting from the one numbered from.
func wordKeys(from, n int, value string) string {
	var members []string
	for i := from; i < from+n; i++ {
		members = append(members, fmt.Sprintf(`"k%c%c%c":%s`, 'g'+i/400, 'g'+i/20%20, 'g'+i%20, value))
	}
	return strings.Join(members, ",")
}

func TestInferredTypes(t *testing.T) {
	var rare string
	for i := range 20 {
		rare += "{" + wordKeys(3*i, 3, "1") + "} "
	}
	for _, c := range []struct{ name, samples, want string }{
		{"the first sample does not decide", `[{"a":1},{"a":"x"}]`, "[]MItem MItem{A any}"},
		{"a whole decimal", `{"delta":-3.00}`, "M{Delta float64}"},
		{"absent stays absent", `{"a":0,"b":""} {"a":1}`, "M{A int64; B? *string}"},
		{"ids and odd names", `{"users":{"17":{"n":1},"42":{"n":2,"x":true}},"type":1,"2fa":1,"名前":1,"-":1,"a.b":1}`,
			"M{Users map[string]User; Type int64; X2fa int64; X名前 int64; Field int64; AB int64} User{N int64; X? *bool}"},

		{"no samples", ``, "any"},
		{"null", `{"a":1,"b":[1],"c":null} {"a":null,"b":null,"c":null}`, "M{A *int64; B []int64; C any}"},
		{"null and absent", `{"a":1} {"a":null} {}`, "M{A? *int64}"},
		{"optional containers", `{"a":[1],"b":[],"c":{"1":1},"d":{}} {"b":[1],"d":{"1":1}} {}`,
			"M{A? []int64; B? *[]int64; C? map[string]int64; D? *map[string]int64}"},
		{"only empty", `{"a":[],"b":{}}`, "M{A []any; B map[string]any}"},
		{"null elements", `{"a":[1,null],"b":{"1":null,"2":"x"},"c":[[1],null]}`, "M{A []*int64; B map[string]*string; C [][]int64}"},
		{"mixed", `{"a":1,"b":1} {"a":[0.5],"b":[{"n":9007199254740993}]}`, "M{A any; B json.RawMessage}"},
		{"mixed root", `1 "x" {"a":1}`, "any"},
		{"null root", `{"a":1} null`, "*MItem MItem{A int64}"},

		{"int64", `9223372036854775807 -9223372036854775808`, "int64"},
		{"uint64", `1 9223372036854775808 18446744073709551615`, "uint64"},
		{"unsigned and negative", `-1 9223372036854775808`, "json.Number"},
		{"past uint64", `18446744073709551616`, "json.Number"},
		{"below int64", `-9223372036854775809`, "json.Number"},
		{"exponent", `1e3`, "float64"},
		{"negative zero", `-0`, "float64"},
		{"printed floats", `9007199254740992 -65.613616999999977 0.30000000000000004 5e-324 0e999`, "float64"},
		{"long integer and fraction", `9007199254740993 0.5`, "json.Number"},
		{"long decimal", `0.1234567890123456789`, "json.Number"},
		{"rounded decimal", `9007199254740993.0`, "json.Number"},
		{"overflow", `1e400`, "json.Number"},
		{"underflow", `1e-400`, "json.Number"},

		{"times", `"2024-02-29T10:00:00Z" "2024-02-29T10:00:00.500+08:00" "2024-02-29T10:00:10.000+00:00"`, "time.Time"},
		{"a time and text", `"2024-02-29T10:00:00Z" ""`, "string"},
		{"a tenth digit", `"2024-02-29T10:00:00.1234567891Z"`, "string"},
		{"an unknown offset", `"2024-02-29T10:00:00-00:00"`, "string"},
		{"a short hour", `"2024-02-29T1:00:00Z"`, "string"},
		{"an escaped time", `"2024-02-29T10:00:00\u002B01:00"`, "string"},

		{"UUIDs", `{"123e4567-e89b-12d3-a456-426614174000":1}`, "map[string]int64"},
		{"hashes", `{"d41d8cd98f00b204e9800998ecf8427e":1,"9fceb02":2}`, "map[string]int64"},
		{"dates", `{"2024-01-01":1,"2024-01-02T10:00:00Z":1.5}`, "map[string]float64"},
		{"prefixed ids", `{"user_123":1,"user_4":1} {"cus_9s6XKzkNRiz8i3":1}`, "map[string]int64"},
		{"numbered names", `{"line_1":1,"line_2":1} {"line_1":2,"line_2":2}`, "M{Line1 int64; Line2 int64}"},
		{"names with digits", `{"sha256":"","p99":1}`, "M{SHA256 string; P99 int64}"},
		{"rare keys", rare, "map[string]int64"},
		{"many records", "{" + wordKeys(0, 40, `{"n":1}`) + "}", "map[string]MItem MItem{N int64}"},
		{"too many keys", "{" + wordKeys(0, 1001, "1") + "}", "map[string]int64"},
		{"too many keys once merged", `{"1":{` + wordKeys(0, 600, "1") + `},"2":{` + wordKeys(600, 600, "0.5") + "}}", "map[string]map[string]float64"},
		{"keys that no tag holds", `{"a":{"":1},"b":{"x":1,"a,b":2},"c":{"\"":1},"d":{"🙂":1},"e":{"\n":1}}`,
			"M{A map[string]int64; B map[string]int64; C map[string]int64; D map[string]int64; E map[string]int64}"},

		{"a repeated key", `{"a":1,"a":2} {}`, "M{A? *int64}"},
		{"a repeated object", `{"a":{"x":1},"a":{"y":2}}`, "M{A any}"},
		{"depth", strings.Repeat("[", 70) + strings.Repeat("]", 70), strings.Repeat("[]", 64) + "json.RawMessage"},

		{"field names", `{"id":1,"ID":1,"htmlUrl":1,"TAG_IDS":1,"+1":1,"-1":1,"msgsize":1,"marshal_json":1}`,
			"M{ID int64; ID2 int64; HTMLURL int64; TagIDs int64; Plus1 int64; Minus1 int64; Msgsize2 int64; MarshalJSON2 int64}"},
		{"shared shapes", `{"owner":{"a":1,"b":2},"users":[{"b":1,"a":2}],"user":{"a":1,"b":2}}`,
			"M{Owner User; Users []User; User User} User{A int64; B int64}"},
		{"a plural's members", `{"sizes":{"small":{"w":1},"medium":{"w":2},"large":{"w":3}}}`,
			"M{Sizes Sizes} Sizes{Small Size; Medium Size; Large Size} Size{W int64}"},
		{"struct names", `{"entries":[{"log":{"a":1}}],"log":{"b":1},"住所":{"c":1}}`,
			"M{Entries []Entry; Log Log; X住所 Object} Entry{Log EntryLog} Log{B int64} Object{C int64} EntryLog{A int64}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if s, _ := inferSound(t, "m", strings.Fields(c.samples)...); outline(s) != c.want {
				t.Errorf("got  %s\nwant %s", outline(s), c.want)
			}
		})
	}
}

func TestAWideObjectThatEverySampleHasStaysAStruct(t *testing.T) {
	message := "{" + wordKeys(0, 1000, "1") + "}"
	s, _ := inferSound(t, "", slices.Repeat([]string{message}, 5)...)
	if s.Root.Kind != schema.Object || s.Structs[0].Fields[999].Number != 1000 {
		t.Errorf("got %.100s", outline(s))
	}
}

func TestAUnionOfManyEventsStaysAStruct(t *testing.T) {
	var messages []string
	for i := range 50 {
		messages = append(messages, "{"+wordKeys(i, 1, "{"+wordKeys(2*i, 2, []string{"1", `""`}[i%2])+"}")+"}")
	}
	if s, _ := inferSound(t, "", messages...); len(s.Structs) != 51 {
		t.Errorf("got %.200s", outline(s))
	}
}

func TestAnyTextNamesTheRoot(t *testing.T) {
	for text, want := range map[string]string{
		"": "Message", "注文": "Message", "api-events.v2": "APIEventsV2", "2024 orders": "X2024Order", "x struct{}\nfunc init(){}": "XStructFuncInit",
	} {
		if s, _ := inferSound(t, text, `{"a":1}`); s.Name != want {
			t.Errorf("%q gives %s, want %s", text, s.Name, want)
		}
	}
}

func TestNotesAreSummedUp(t *testing.T) {
	_, notes := inferSound(t, "", `{"a/b":[{"7":[1,"x"]}],"c":1,"d":1,"e":1,"f":1}`, `{"c":"","d":"","e":"","f":""}`)
	want := []string{
		"A map, since the keys look like ids: /a~1b/*",
		"Left as any, since the values are of several kinds: /a~1b/*/*/*, /c, /d and 2 more",
	}
	if !slices.Equal(notes, want) {
		t.Errorf("got %q", notes)
	}
}

func TestMalformedJSONIsRefusedAndLeavesNoTrace(t *testing.T) {
	var samples schema.Samples
	if err := samples.Add([]byte(`{"a":1,}`)); !errors.Is(err, dom.ErrSyntax) {
		t.Errorf("got %v", err)
	}
	if s, _ := samples.Infer(""); outline(s) != "any" {
		t.Errorf("got %s", outline(s))
	}
}

func TestNewIDsTakeNoMoreMemory(t *testing.T) {
	var samples schema.Samples
	var message []byte
	id := int64(0)
	add := func() {
		id++
		message = append(strconv.AppendInt(append(message[:0], `{"`...), id, 10), `":{"name":"x","tags":[1]}}`...)
		if err := samples.Add(message); err != nil {
			t.Fatal(err)
		}
	}
	for range 100 {
		add()
	}
	if allocations := testing.AllocsPerRun(2000, add); allocations != 0 {
		t.Errorf("%v allocations for each sample", allocations)
	}
}

var (
	hostileKeys = []string{
		"a", "A", "b", "id", "ID", "Id", "a_b", "aB", "a-b", "a b", "AB", "a_b2", "-", "_", "$", "1", "22", "1a", "é", "É", "ß", "ǆ", "名前", "имя", "٣", "K", "\u212a",
		"type", "func", "message", "option", "reserved", "map", "string", "json", "time", "m", "wrapped", "json_text", "entry", "a_entry", "aEntry",
		"field", "field2", "msgsize", "MarshalJSON", "[a]", "*/", "//", "a;b=1", "} type X struct {", "%s", "<&>", "a/b~",
	}
	unfitKeys      = []string{"", "a,omitempty", "`", `"`, `\`, "'", "\n", "\x00", "🙂", "`\n}\nfunc init() {}"}
	hostileScalars = []string{
		"null", "true", "false", "0", "-0", "-7", "2.50", "1e3", "1e400", "9007199254740993", "18446744073709551615", "0.1234567890123456789",
		`""`, `"x"`, `"\ud800"`, "\"`\"", `"2024-02-29T10:00:00Z"`, `"2024-02-29T10:00:00.10+05:30"`,
	}
)

// drawJSON draws a value from few keys and scalars, so that the samples of a set meet at the same places.
func drawJSON(t *rapid.T, keys, scalars []string, depth int) string {
	kind := rapid.IntRange(0, 5).Draw(t, "kind")
	if depth == 0 || kind == 5 {
		return rapid.SampledFrom(scalars).Draw(t, "scalar")
	}
	parts := make([]string, rapid.IntRange(0, 6).Draw(t, "length"))
	for i := range parts {
		if kind == 4 {
			parts[i] = drawJSON(t, keys, scalars, depth-1)
			continue
		}
		k := rapid.IntRange(0, len(keys)-1).Draw(t, "key")
		quoted, _ := json.Marshal(keys[k])
		// A key's depth seldom varies, or nearly every place would be mixed.
		parts[i] = string(quoted) + ":" + drawJSON(t, keys, scalars, (depth-1)*(k%2))
	}
	if kind == 4 {
		return "[" + strings.Join(parts, ",") + "]"
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func TestRandomSamplesGiveSoundTypes(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(rapid.SampledFrom(hostileKeys), 2, 12).Draw(t, "keys")
		keys = append(keys, rapid.SliceOfN(rapid.SampledFrom(unfitKeys), 0, 1).Draw(t, "unfit keys")...)
		scalars := rapid.SliceOfN(rapid.SampledFrom(hostileScalars), 1, 3).Draw(t, "scalars")
		messages := make([]string, rapid.IntRange(1, 4).Draw(t, "samples"))
		for i := range messages {
			messages[i] = drawJSON(t, keys, scalars, 4)
		}
		inferSound(t, rapid.SampledFrom(keys).Draw(t, "name"), messages...)
	})
}

func TestHostileKeysShareOneStruct(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var members []string
		for i, key := range rapid.Permutation(hostileKeys).Draw(t, "keys") {
			value := rapid.SampledFrom([]string{`{"n%d":1}`, `{"%d":[[1]]}`, `[{"n%d":null}]`}).Draw(t, "value")
			members = append(members, strconv.Quote(key)+":"+fmt.Sprintf(value, i))
		}
		if s, _ := inferSound(t, "m", "{"+strings.Join(members, ",")+"}"); s.Root.Kind != schema.Object {
			t.Fatalf("got %s", outline(s))
		}
	})
}

func TestTheCorpusGivesSoundTypesOfAModestSize(t *testing.T) {
	for _, file := range testkit.CorpusFiles(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			var messages []string
			if _, err := input.Read([]string{file}, input.Options{Split: input.SplitAuto}, func(m input.Message) error {
				messages = append(messages, string(m.Data))
				return nil
			}); err != nil {
				t.Fatal(err)
			}
			s, notes := inferSound(t, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), messages...)
			if len(s.Structs) > 200 {
				t.Errorf("%d structs, with the notes %q", len(s.Structs), notes)
			}
		})
	}
}
