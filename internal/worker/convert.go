package worker

import (
	"github.com/marshalyard/yard/codec"
)

// ConvertSuffix ends the name of a Protobuf library's row that includes conversion.
const ConvertSuffix = "+convert"

// A Conversion goes between the plain struct M and the generated message P. Its
// functions panic with the error of a type's own marshaler, which keeps them as short
// as they would be by hand.
type Conversion[M, P any] struct {
	To   func(*M) *P
	From func(*P, *M)
}

// Codecs returns a Protobuf library twice: on P alone, and on M with the conversion timed.
func (c Conversion[M, P]) Codecs(library codec.Codec) []codec.Codec {
	return []codec.Codec{generated[M, P]{mirrored[M]{library}, c}, Mirror[M](converting[M, P]{library, c})}
}

type generated[M, P any] struct {
	mirrored[M]
	Conversion[M, P]
}

func (g generated[M, P]) Mirror(v any) (any, error) {
	plain, err := g.mirrored.Mirror(v)
	return g.To(plain.(*M)), err
}

func (g generated[M, P]) Restore(message, v any) error {
	plain := new(M)
	g.From(message.(*P), plain)
	return g.mirrored.Restore(plain, v)
}

type converting[M, P any] struct {
	codec.Codec
	Conversion[M, P]
}

func (c converting[M, P]) Name() string { return c.Codec.Name() + ConvertSuffix }

func (c converting[M, P]) Marshal(v any) ([]byte, error) { return c.Codec.Marshal(c.To(v.(*M))) }

func (c converting[M, P]) Append(dst []byte, v any) ([]byte, error) {
	return c.Codec.Append(dst, c.To(v.(*M)))
}

func (c converting[M, P]) Unmarshal(data []byte, v any) error {
	message := new(P)
	err := c.Codec.Unmarshal(data, message)
	if err == nil {
		c.From(message, v.(*M))
	}
	return err
}
