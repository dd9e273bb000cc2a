package codec_test

import (
	"encoding/hex"
	std "encoding/json"
	"log/slog"
	"math/big"
	"net"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec"
)

// A storedRecord has the standard types that have other methods in Go 1.27, or whose AppendText counts there.
type storedRecord struct {
	Raw    std.RawMessage     `json:"raw" yard:"1"`
	Number std.Number         `json:"number" yard:"2"`
	Big    *big.Int           `json:"big" yard:"3"`
	Addr   netip.Addr         `json:"addr" yard:"4"`
	IP     net.IP             `json:"ip" yard:"5"`
	Level  slog.Level         `json:"level" yard:"6"`
	At     time.Time          `json:"at" yard:"7"`
	Wait   time.Duration      `json:"wait" yard:"8"`
	ByAddr map[netip.Addr]int `json:"by_addr" yard:"9"`
	Quoted int64              `json:"quoted,string" yard:"10"`
}

var record = storedRecord{
	std.RawMessage(`{"a":[1]}`), "1.5", big.NewInt(1 << 62), netip.MustParseAddr("::1"), net.ParseIP("10.0.0.1"), slog.LevelWarn,
	time.Unix(1_700_000_000, 5).UTC(), time.Second, map[netip.Addr]int{netip.MustParseAddr("1.2.3.4"): 1}, 12,
}

// The first release wrote these under Go 1.26.
var storedRecords = map[string]string{
	"yard/json":     "7b22726177223a7b2261223a5b315d7d2c226e756d626572223a312e352c22626967223a343631313638363031383432373338373930342c2261646472223a223a3a31222c226970223a2231302e302e302e31222c226c6576656c223a225741524e222c226174223a22323032332d31312d31345432323a31333a32302e3030303030303030355a222c2277616974223a313030303030303030302c2262795f61646472223a7b22312e322e332e34223a317d2c2271756f746564223a223132227d",
	"yard/cbor":     "aa63726177a161618101666e756d626572fb3ff8000000000000636269671b40000000000000006461646472633a3a316269706831302e302e302e31656c6576656c645741524e626174c0781e323032332d31312d31345432323a31333a32302e3030303030303030355a64776169741a3b9aca006762795f61646472a167312e322e332e34016671756f7465640c",
	"yard/msgpack":  "8aa372617781a1619101a66e756d626572cb3ff8000000000000a3626967cf4000000000000000a461646472a33a3a31a26970a831302e302e302e31a56c6576656ca45741524ea26174d7ff000000146553f100a477616974ce3b9aca00a762795f6164647281a7312e322e332e3401a671756f7465640c",
	"yard/protobuf": "0a0b0a097b2261223a5b315d7d12050a03312e351a150a133436313136383630313834323733383739303422033a3a312a0831302e302e302e3132080a06225741524e223a080880e2cfaa061005420208014a0b0a07312e322e332e341001500c",
}

func TestWhatWasStoredUnderGo126IsReadAndWrittenAlike(t *testing.T) {
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		stored := storedRecords[c.Name()]
		var got storedRecord
		if err := c.Unmarshal(must(hex.DecodeString(stored)), &got); err != nil || !reflect.DeepEqual(got, record) {
			t.Errorf("got %+v and %v", got, err)
		}
		if written := hex.EncodeToString(must(c.Marshal(&record))); written != stored {
			t.Errorf("wrote %s", written)
		}
	})
}

func TestANumberedStructWithTheEmbedOptionStaysWholeInProtobuf(t *testing.T) {
	type outer struct {
		ID    int         `json:"id" yard:"1"`
		Inner box[string] `json:",embed" yard:"2"`
	}
	const stored = "\x08\x07\x12\x03\x0a\x01x"
	c := codecs(codec.Options{})[3]
	v := outer{7, box[string]{"x"}}
	if data := must(c.Marshal(&v)); string(data) != stored {
		t.Errorf("wrote %q", data)
	}
	survives(t, c, v)
}
