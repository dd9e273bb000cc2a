//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package schema

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/testkit"
)

func TestTheNewTagsAndMethodsReachTheSchema(t *testing.T) {
	s, err := FromGo(reflect.TypeFor[testkit.Invoice]())
	if err != nil {
		t.Fatal(err)
	}
	source, _ := s.Go(GoStyle{Package: "shop"})
	for _, want := range []string{
		"Total json.RawMessage", `json:"paid,case:strict"`, "map[float64]string",
		"Buyer Buyer `json:\",embed\" yard:\"5\"`", "Others map[string]string `json:\",embed\" yard:\"6\"`",
	} {
		if !strings.Contains(strings.Join(strings.Fields(string(source)), " "), want) {
			t.Errorf("no %s in:\n%s", want, source)
		}
	}

	text, _ := s.JSONSchema()
	var got struct {
		Required             []string
		AdditionalProperties struct{ Type string }
	}
	if err := json.Unmarshal(text, &got); err != nil {
		t.Fatal(err)
	}
	hasMembers := slices.Equal(got.Required, []string{"total", "serial", "paid", "rates", "city"})
	if !hasMembers || got.AdditionalProperties.Type != "string" || strings.Contains(string(text), "propertyNames") {
		t.Errorf("got %s", text)
	}
}
