//go:build !yardtrustgo && (go1.28 || (!go1.27 && goexperiment.jsonv2))

package codec_test

import (
	"strings"
	"testing"

	"github.com/marshalyard/yard/codec"
	compat "github.com/marshalyard/yard/compat/json"
)

// A futureSecret has a method that a later encoding/json might call.
type futureSecret string

func (futureSecret) MarshalJSONSafely() ([]byte, error) { return []byte(`"***"`), nil }

func TestAnUnknownReleaseRefusesTheTypesInDoubt(t *testing.T) {
	type futureTag struct {
		Secret string `json:"secret,redact" yard:"1"`
	}
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		survives(t, c, box[string]{"ordinary"})
		for want, v := range map[string]any{"MarshalJSONSafely": &box[futureSecret]{"s"}, `"redact"`: &futureTag{"s"}} {
			_, err := c.Marshal(v)
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "yardtrustgo") {
				t.Errorf("%T: got %v", v, err)
			}
		}
	})
	if data, err := compat.Marshal(&futureTag{"s"}); string(data) != `{"secret":"s"}` {
		t.Errorf("compat/json leaves it to encoding/json, but got %s and %v", data, err)
	}
}
