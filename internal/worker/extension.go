package worker

import (
	"encoding/json"
	"fmt"
	"runtime"

	"github.com/marshalyard/yard/codec"
)

// An Extension answers requests of another kind, with a Request's and a Reply's Extra.
type Extension func(request json.RawMessage) (json.RawMessage, error)

// A Session is what an extension works on.
type Session struct {
	Codec        codec.Codec // Codec is nil if the job names none.
	Values       []any       // Each value is a pointer.
	AllowOffsets bool
}

// Extensions has what starts each. A package adds its own when it is imported, so that
// a program is compiled with the transports only if it needs them.
var Extensions = map[Op]func(Session) (Extension, error){}

// Extend makes an extension of a function.
func Extend[Request, Reply any](answer func(Request) (Reply, error)) Extension {
	return func(data json.RawMessage) (json.RawMessage, error) {
		var request Request
		if err := json.Unmarshal(data, &request); err != nil {
			return nil, err
		}
		reply, err := answer(request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(reply)
	}
}

// extend starts the extension at its first request, with every core.
func (s *server[T]) extend(r Request) (_ json.RawMessage, err error) {
	start, ok := Extensions[r.Op]
	if !ok {
		return nil, fmt.Errorf("no request %q", r.Op)
	}
	if s.extension == nil {
		runtime.SetDefaultGOMAXPROCS()
		session := Session{Codec: s.codec(r.Job.Codec, r.Job.Baseline), AllowOffsets: r.Job.AllowOffsets}
		if err := s.each(r.Job, func(v *T, _ []byte) { session.Values = append(session.Values, v) }); err != nil {
			return nil, err
		}
		if s.extension, err = start(session); err != nil {
			return nil, err
		}
	}
	return s.extension(r.Extra)
}
