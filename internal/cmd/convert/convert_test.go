package convert

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/input"
)

// orders returns the options for one bare shop.Order.
func orders(protoJSON bool) Options {
	return Options{
		Protos:     []string{"shop/order.proto", "shop/gift.proto"},
		ImportPath: []string{"testdata/api", "testdata/third_party"},
		Message:    "Order",
		Framing:    Bare,
		ProtoJSON:  protoJSON,
	}
}

func run(options Options, from, to Format, data string) (string, error) {
	options.From, options.To = from, to
	options.Input = input.Options{Stdin: strings.NewReader(data), MaxSize: input.DefaultMaxSize}
	var out strings.Builder
	err := Run(&out, []string{"-"}, options)
	if to == JSON {
		return strings.TrimSuffix(out.String(), "\n"), err
	}
	return out.String(), err
}

func wantError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.200s: got the error %v, want one with %q", what, err, want)
	}
}

func TestProtoJSONIsOnlyBetweenProtobufAndJSON(t *testing.T) {
	for _, formats := range [][2]Format{{JSON, JSON}, {Protobuf, CBOR}, {MsgPack, Protobuf}, {Protobuf, Protobuf}} {
		_, err := run(orders(true), formats[0], formats[1], "")
		wantError(t, string(formats[0]+" to "+formats[1]), err, "--protojson converts between Protobuf and JSON")
	}
}

func TestFilesThatDisagreeAreRefused(t *testing.T) {
	for source, want := range map[string]string{
		`package money; message Money { string units = 2; }`:              "declare money.Money differently",
		`package google.protobuf; message Empty { string surprise = 1; }`: "declare google.protobuf.Empty differently",
		`package other; message Order {}`:                                 "--message must name one of shop.Order and other.Order",
	} {
		name := filepath.Join(t.TempDir(), "other.proto")
		if err := os.WriteFile(name, []byte(`syntax = "proto3"; `+source), 0o600); err != nil {
			t.Fatal(err)
		}
		options := orders(false)
		options.Protos = append(options.Protos, name)
		_, err := run(options, JSON, Protobuf, "{}")
		wantError(t, source, err, want)
	}
}
