package worker

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"
	"runtime"
	"runtime/debug"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/lab"
)

func (s *server[T]) inspect(job Job) (*Inspection, error) {
	found := &Inspection{Go: runtime.Version(), Modules: map[string]string{}, OtherTags: otherTags(reflect.TypeFor[T]())}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			found.Modules[module.Path] = module.Version
		}
	}
	var losses lab.Findings
	writer := cmp.Or(s.codec(job.Reader, Baseline{}), stdjson.Codec())
	err := s.each(job, func(v *T, sample []byte) {
		found.Messages++
		if sample == nil {
			found.Bytes += int64(jsonSize(v))
			if err := refusal(v); err != nil && found.Misfit == 0 {
				found.Misfit, found.Why = found.Messages, err.Error()
			}
			return
		}
		found.Bytes += int64(len(sample))
		if isMessage[T]() && job.Binary && HasUnknownFields(any(v).(proto.Message)) {
			found.WithUnknown++
		} else if !isMessage[T]() {
			compareWithSample(writer, sample, v, &losses)
		}
	})
	if m, ok := errors.AsType[misfit](err); ok {
		found.Misfit, found.Why, err = m.number, m.Error(), nil
	}
	found.Losses = losses.List()
	return found, err
}

// HasUnknownFields reports whether m, or a message inside it, has a field that its type does not declare.
func HasUnknownFields(m proto.Message) bool {
	found := false
	closedAny := protorange.Options{Resolver: new(protoregistry.Types)}
	_ = closedAny.Range(m.ProtoReflect(), func(at protopath.Values) error { // Terminate is no error, and there is no other.
		if at.Index(-1).Step.Kind() == protopath.UnknownAccessStep {
			found = true
			return protorange.Terminate
		}
		return nil
	}, nil)
	return found
}

// refusal returns the error with which a type's own methods refuse a value that was made up for it.
func refusal[T any](v *T) error {
	if isMessage[T]() {
		return proto.CheckInitialized(any(v).(proto.Message))
	}
	return lab.Safely(func() error {
		data, err := json.Marshal(v)
		if err != nil {
			return err
		}
		return json.Unmarshal(data, new(T))
	})
}

// asJSON returns a message of a format as JSON. It fails for a format whose bytes do not describe themselves.
func asJSON(format string, message []byte) ([]byte, error) {
	parse := dom.ParseCBOR
	switch format {
	case mediatype.JSON:
		return message, nil
	case mediatype.CBOR:
	case mediatype.MsgPack:
		parse = dom.ParseMsgPack
	default:
		return nil, errors.ErrUnsupported
	}
	root, err := parse(nil, message)
	if err != nil {
		return nil, err
	}
	return root.AppendJSON(nil)
}

// compareWithSample looks past the Go value, where no comparison of values can. writer is the codec that v was decoded by.
func compareWithSample(writer codec.Codec, sample []byte, v any, losses *lab.Findings) {
	var written []byte
	err := lab.Safely(func() (err error) {
		written, err = writer.Marshal(v)
		return err
	})
	if err != nil {
		return // The baseline's own check reports it.
	}
	format := mediatype.Format(writer.ContentType())
	sample, err1 := asJSON(format, sample)
	written, err2 := asJSON(format, written)
	if err1 != nil || err2 != nil {
		return
	}
	want, _ := fidelity.Tree(sample)
	got, _ := fidelity.Tree(written)
	fidelity.Trees(want, got, func(d fidelity.Difference) {
		what := d.Kind.String()
		switch {
		case !d.Kind.Lossy():
			return
		case d.Got == fidelity.Absent && d.Want == "null":
			what = "turns null into absent"
		case d.Got == fidelity.Absent:
			what = DropsFields
		case d.Want == fidelity.Absent:
			what = "adds fields"
		}
		losses.Add(lab.Difference{Path: d.Path, Field: d.Field, What: what, Lossy: true, Want: d.Want, Got: d.Got})
	})
	if root, err := dom.ParseJSON(nil, sample); err == nil {
		findRepeats(root, want, func() string { return "" }, losses)
	}
}

// findRepeats reports the objects that have more members than their maps in the tree.
func findRepeats(v dom.Value, tree any, path func() string, losses *lab.Findings) {
	switch tree := tree.(type) {
	case map[string]any:
		if v.Len() > len(tree) {
			losses.Add(lab.Difference{
				Path: path(), What: "drops repeated keys", Lossy: true,
				Want: strconv.Itoa(v.Len()) + " members", Got: strconv.Itoa(len(tree)),
			})
			return
		}
		for key, member := range v.Members() {
			findRepeats(member, tree[string(key)], func() string { return path() + display.PointerStep(string(key)) }, losses)
		}
	case []any:
		i := 0
		for element := range v.Elements() {
			findRepeats(element, tree[i], func() string { return path() + "/" + strconv.Itoa(i) }, losses)
			i++
		}
	}
}
