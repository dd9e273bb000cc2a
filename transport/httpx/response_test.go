package httpx

import (
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/base/mediatype"
)

func TestAnAnswerIsReadOnlyAsWhatItIs(t *testing.T) {
	client := Client{Switch: jsonSwitch(t)}
	for _, c := range []struct{ body, contentType, coding, wantError string }{
		{`"é"`, mediatype.JSON, "UTF-8", ""},
		{`"é"`, "application/json; charset=ISO-8859-1", "identity", ""},
		{"\"\xe9\"", "application/json; charset=ISO-8859-1", "identity", "must be in UTF-8"},
		{`"é"`, mediatype.JSON, "br", `Content-Encoding is "br"`},
		{`"é"`, mediatype.ProtoJSON, "identity", mediatype.ProtoJSON},
		{"", "application/protobuf; version=2", "identity", "version is unknown"},
		{"", "application/grpc+proto", "identity", "application/grpc+proto"},
	} {
		var got string
		server := answering(t, 200, c.body, "Content-Type", c.contentType, "Content-Encoding", c.coding)
		_, err := client.Do(requestTo(t, server), "", nil, &got)
		if c.wantError == "" && (err != nil || got != "é") || c.wantError != "" && (err == nil || !strings.Contains(err.Error(), c.wantError)) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
