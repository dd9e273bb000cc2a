package harness

import (
	"errors"
	"strings"
	"testing"
)

func TestATypeIsReadFromItsFlag(t *testing.T) {
	for text, want := range map[string]string{
		"./internal/order.Order":               "./internal/order.Order",
		"Order":                                "..Order",
		"**./my shop/order.Order":              "./my shop/order.Order",
		"[]*gopkg.in/yaml.v3.Node":             "[]*gopkg.in/yaml.v3.Node",
		"map[string][4]byte":                   "map[string][4]uint8",
		"map[./a.Key]interface{}":              "map[./a.Key]any",
		"./kit.Pair[Item, []time.Time]":        "./kit.Pair[./kit.Item,[]time.Time]",
		"./kit.Page[./a.Box[Item]]":            "./kit.Page[./a.Box[./a.Item]]",
		"./kit.Page[struct{}]":                 "./kit.Page[struct{}]",
		"./order":                              "",
		"./....Order":                          "",
		"-toolexec=x.Order":                    "",
		"./kit.Page[int":                       "",
		"./kit.Page[]":                         "",
		"map[string":                           "",
		"[-1]int":                              "",
		"int[int]":                             "",
		strings.Repeat("[]", 100_000) + "bool": "",
	} {
		got := ""
		if spec, err := ParseSpec(text); err == nil {
			got = spec.String()
		}
		if got != want {
			t.Errorf("%.40s: got %.40q, want %q", text, got, want)
		}
	}
}

func TestACapturedTypeIsParsedAndNeverPasted(t *testing.T) {
	const program = "example.com/shop/cmd/till"
	spec, err := ParseCaptured("example.com/kit.Pair[main.receipt,map[string]gopkg.in/yaml%2ev3.Node]", program)
	if err != nil || spec.String() != "example.com/kit.Pair["+program+".receipt,map[string]gopkg.in/yaml.v3.Node]" {
		t.Errorf("got %v, %v", spec, err)
	}
	for text, want := range map[string]error{
		`[]struct { A int "json:\"a\"" }`:     errAnonymous,
		"example.com/kit.Page[func(int)]":     errAnonymous,
		"example.com/kit.Page[main.reply·1]":  errLocal,
		"example.com/kit.Page; func init(){}": errNoType,
		"example.com/kit.Page[int]; var _ T":  errNoType,
		"example.com/kit\"\nimport \"os.File": errNoType,
		"../elsewhere.Order":                  errNoType,
		"/etc.Order":                          errNoType,
		"-x.Order":                            errNoType,
		"Order":                               errNoType,
	} {
		if _, err := ParseCaptured(text, program); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", text, err, want)
		}
	}
	if _, err := ParseCaptured("main.receipt", "-flag"); !errors.Is(err, errNoType) {
		t.Errorf("a program with a bad path: %v", err)
	}
}
