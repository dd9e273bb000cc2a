package protofile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestImportsAreFoundAsProtocFindsThem(t *testing.T) {
	t.Chdir(t.TempDir())
	const order = `import "money.proto"; message Order { Money total = 1; }`
	for name, body := range map[string]string{
		"api/shop/order.proto": order,
		"api/shop/money.proto": `message Money { int64 beside = 1; }`,
		"first/money.proto":    `message Money { int64 first = 1; }`,
		"second/money.proto":   `message Money { int64 second = 1; }`,
		"loose/order.proto":    order,
		"broken/money.proto":   "\nmessage Money { int64 = 1; }",
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(`syntax = "proto3"; `+body), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// want is the file's path and the field of the Money that it got, or else the start of the error.
	for _, c := range []struct{ folders, name, want string }{
		{"", "api/shop/order.proto", "order.proto beside"},
		{"api first second", "api/shop/order.proto", "shop/order.proto first"},
		{"second first ./api/", "api/shop/order.proto", "shop/order.proto second"},
		{"api first", "shop/order.proto", "shop/order.proto first"},
		{"first", "api/shop/order.proto", "order.proto beside"},
		{"first", "loose/order.proto", "order.proto first"},
		{"api", "shop/order.proto", "api/shop/order.proto:1:27: cannot find money.proto in api: add its folder with -I"},
		{"", "loose/order.proto", "loose/order.proto:1:27: cannot find money.proto beside the file"},
		{"api broken", "shop/order.proto", "broken/money.proto:2:"},
		{"first second", "second/money.proto", "second/money.proto is hidden by first/money.proto"},
		{"api frist second", "shop/order.proto", "-I frist: there is no such folder"},
		{"api", "shop", "api/shop is a folder"},
	} {
		var got string
		file, err := ImportPath(strings.Fields(c.folders)).Load(t.Context(), c.name)
		if err != nil {
			got = filepath.ToSlash(err.Error())
		} else {
			money := file.Messages().Get(0).Fields().Get(0).Message()
			got = file.Path() + " " + string(money.Fields().Get(0).Name())
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s with the folders %q: got %q, want %q", c.name, c.folders, got, c.want)
		}
	}
}
