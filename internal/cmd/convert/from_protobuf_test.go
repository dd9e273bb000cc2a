package convert

import "testing"

func TestEachMappingWritesItsOwnForms(t *testing.T) {
	const (
		standard = `{"orderId":"5","detail":{"@type":"x/money.Money","units":"1"},"wait":"315576000000s","mask":"orderId","nothing":null,` +
			`"row":{"wrapped":[1]},"text":{"jsonText":"[2]"},"[shop.gift]":{"forWhom":"Ada"},"[shop.ranks]":[-1]}`
		own = `{"order_id":5,"detail":{"type_url":"x/money.Money","value":"EAE="},"wait":315576000000000000000,"mask":{"paths":["order_id"]},` +
			`"nothing":"NULL_VALUE","parts":{},"nulls":[],"row":[1],"text":[2],"[shop.ranks]":[-1],"[shop.gift]":{"for_whom":"Ada"}}`
	)
	data := byProtoJSON(t, mustLoad(t, orders(true)), standard)
	for protoJSON, want := range map[bool]string{true: standard, false: own} {
		if got, err := run(orders(protoJSON), Protobuf, JSON, data); got != want || err != nil {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
		if got, err := run(orders(protoJSON), JSON, Protobuf, want); got != data || err != nil {
			t.Errorf("%s: got %x and %v, want %x", want, got, err, data)
		}
	}
}

func TestAnAnyKeepsItsBytesOutsideProtobufsJSON(t *testing.T) {
	const want = `{"type_url":"x/shop.Absent","value":"kAMB"}`
	options := orders(false)
	options.Get = "detail"
	if got, err := run(options, Protobuf, JSON, detail("shop.Absent", unknown)); got != want || err != nil {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}

func TestGetAndPrettyApplyToProtobufsJSON(t *testing.T) {
	const want = "{\n  \"units\": \"1\"\n}"
	options := orders(true)
	options.Get, options.Pretty = "price", true
	if got, err := run(options, Protobuf, JSON, field(13, "\x10\x01")); got != want || err != nil {
		t.Errorf("got %s and %v, want %s", got, err, want)
	}
}
