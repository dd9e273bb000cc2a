package mediatype

import "testing"

func TestAContentTypeStandsForItsFormat(t *testing.T) {
	for contentType, want := range map[string]string{
		"Application/JSON; charset=utf-8":          JSON,
		"application/vnd.shop+json":                JSON,
		"application/vnd.msgpack":                  MsgPack,
		"application/protobuf":                     Protobuf,
		"application/x-protobuffer":                Protobuf,
		"application/protobuf+json; charset=utf-8": ProtoJSON,
		"application/x-protobuf+json":              ProtoJSON,
		"application/grpc+proto":                   "application/grpc+proto",
		"application/connect+json":                 "application/connect+json",
		"text/plain":                               "text/plain",
	} {
		if got := Format(contentType); got != want {
			t.Errorf("%s: got %s", contentType, got)
		}
	}
}

func TestProtoJSONHasTheSyntaxOfJSON(t *testing.T) {
	if got := Syntax(ProtoJSON); got != JSON {
		t.Errorf("got %s", got)
	}
}

func TestProtoJSONStandsInForJSONButNotTheReverse(t *testing.T) {
	for _, c := range []struct {
		known       []string
		asked, want string
	}{
		{[]string{ProtoJSON}, JSON, ProtoJSON},
		{[]string{ProtoJSON, JSON}, JSON, JSON},
		{[]string{JSON}, ProtoJSON, ProtoJSON},
	} {
		if got := Among(c.known, c.asked); got != c.want {
			t.Errorf("%s among %v: got %s", c.asked, c.known, got)
		}
	}
}
