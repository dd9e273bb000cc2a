package harness

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tinylib/msgp/gen"
	"github.com/tinylib/msgp/parse"

	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// MsgpDirectives give msgp the standard timestamp, and maps with any key.
var MsgpDirectives = []string{"newtime", "timezone utc", "maps binkeys"}

// msgpImports uses each package, since the generated code may not.
const msgpImports = `import (
	"encoding/json"
	"time"

	"github.com/tinylib/msgp/msgp"
)

var _, _, _ = json.Valid, time.Now, msgp.NilSize

`

// msgpLeaf is what a user would write for a custom type: its own bytes, in a bin or a str.
const msgpLeaf = `
func (v *LEAF) MarshalMsg(b []byte) ([]byte, error) {
	data, err := ENCODE
	return msgp.APPEND(b, data), err
}

func (v *LEAF) UnmarshalMsg(b []byte) ([]byte, error) {
	data, rest, err := msgp.READ(b)
	if err != nil {
		return rest, err
	}
	return rest, DECODE
}

func (*LEAF) Msgsize() int { return 40 }
`

// msgpMu guards the generator's global state.
var msgpMu sync.Mutex

func (h *Harness) generateMsgp(t *Target, u *unit) error {
	m, err := withMethods(t)
	if err != nil {
		return err
	}
	style := m.style()
	style.Tag, style.Rename = msgpTag, func(t *schema.Type) string {
		if t.Kind == schema.Raw {
			return "[]byte"
		}
		return m.rename(t)
	}
	source, err := m.write(u, style)
	if err != nil {
		return err
	}
	if err := writeFile(h.Temp("msgp.go"), source); err != nil {
		return err
	}

	code, err := runMsgp(h.Temp("msgp.go"), MsgpDirectives)
	if err != nil {
		return err
	}
	for i, leaf := range m.leaves {
		code.WriteString(msgpMethods(leafName(i), leaf))
	}
	u.add("generated.go", "%s%s", msgpImports, code)
	m.listMirrored(u)
	return nil
}

// AddMsgpMethods gives the types in a file of yard's own msgp's methods, with no directive and no mirror.
func (h *Harness) AddMsgpMethods(t *Target, file string) error {
	name := filepath.Join(h.source, file)
	code, err := runMsgp(name, nil)
	if err == nil {
		folder := filepath.Dir(name)
		t.overlay[filepath.Join(folder, "yard_msgp.go")] = fmt.Appendf(nil, "package %s\n\n%s%s", filepath.Base(folder), msgpImports, code)
	}
	return err
}

func runMsgp(file string, directives []string) (*bytes.Buffer, error) {
	msgpMu.Lock()
	defer msgpMu.Unlock()
	code := new(bytes.Buffer)
	types, err := parse.File(file, false, directives)
	if err == nil {
		err = types.PrintTo(gen.NewPrinter(gen.Marshal|gen.Unmarshal|gen.Size, code, nil))
	}
	if err != nil {
		return nil, fmt.Errorf("its generator failed: %w", err)
	}
	return code, nil
}

func msgpTag(f schema.Field) string {
	tag := f.Key
	if tag == "-" { // This tag would leave the field out.
		tag = f.Name
	}
	if f.OmitEmpty || f.OmitZero {
		tag += ",omitempty"
	}
	return fmt.Sprintf(`msg:%q json:%q`, tag+",allownil", f.JSONTag())
}

func msgpMethods(name string, leaf *schema.Type) string {
	encode, decode, write, read := "json.Marshal(v)", "json.Unmarshal(data, v)", "AppendStringFromBytes", "ReadStringZC"
	switch {
	case leaf.Binary:
		encode, decode, write, read = "v.MarshalBinary()", "v.UnmarshalBinary(data)", "AppendBytes", "ReadBytesZC"
	case leaf.Methods.HasAny(typeinfo.MarshalJSONTo | typeinfo.UnmarshalJSONFrom):
		// Only encoding/json can call these.
	case leaf.Methods.Has(typeinfo.MarshalText | typeinfo.UnmarshalText):
		encode, decode = "v.MarshalText()", "v.UnmarshalText(data)"
	case leaf.Methods.Has(typeinfo.MarshalJSON | typeinfo.UnmarshalJSON):
		encode, decode = "v.MarshalJSON()", "v.UnmarshalJSON(data)"
	}
	return strings.NewReplacer("LEAF", name, "ENCODE", encode, "DECODE", decode, "APPEND", write, "READ", read).Replace(msgpLeaf)
}
