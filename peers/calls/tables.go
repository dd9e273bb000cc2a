package main

// A table is the calls that are printed side by side.
type table struct {
	title              string
	withoutJSONMethods bool
	calls              []call
}

// A call is one column: what yard, which is the first library, and its peers each do with every message.
type call struct {
	name      string
	libraries []library
	task      task
}

var tables = []table{
	{
		title: "JSON: times as fast as the best of goccy, sonic and, but for the streams, segmentio.",
		calls: []call{
			{"Marshal", jsonCalls, encodeJSON},
			{"By value", jsonCalls, encodeJSONByValue},
			{"Encoder", jsonStreams, encodeJSON},
			{"Unmarshal", jsonCalls, decodeJSON},
			{"Decoder", jsonStreams, decodeJSON},
			{"Indented", jsonIndenting, encodeJSON},
			{"OwnMemory", jsonOwningMemory, decodeJSON},
		},
	},
	{
		title:              "CBOR and MessagePack: times as fast as fxamacker/cbor and vmihailenco/msgpack.",
		withoutJSONMethods: true,
		calls: []call{
			{"CBOR encode", cborCalls, encodeBinary},
			{"CBOR decode", cborCalls, decodeBinary},
			{"MessagePack encode", msgpackCalls, encodeBinary},
			{"MessagePack decode", msgpackCalls, decodeBinary},
		},
	},
	{
		title: "A new Encoder or Decoder for each message: times as fast as yard's own Marshal or Unmarshal.",
		calls: []call{
			{"JSON writer", []library{jsonStreams[0], jsonCalls[0]}, encodeJSON},
			{"JSON reader", []library{jsonStreams[0], jsonCalls[0]}, decodeJSON},
			{"CBOR writer", cborStreams, encodeBinary},
			{"CBOR reader", cborStreams, decodeBinary},
			{"MessagePack writer", msgpackStreams, encodeBinary},
			{"MessagePack reader", msgpackStreams, decodeBinary},
		},
	},
	{
		title: "compat/json: times as fast as codec/json.",
		calls: []call{
			{"Compat Marshal", compatCalls, encodeJSON},
			{"Compat Encoder", compatStreams, encodeJSON},
			{"Compat Unmarshal", compatCalls, decodeJSON},
			{"Compat Decoder", compatStreams, decodeJSON},
		},
	},
	{
		title: "compat/cbor and compat/msgpack: times as fast as the libraries that they replace.",
		calls: []call{
			{"fxamacker encode", cborOriginal, encodeAsOriginal(cborOriginal[1])},
			{"fxamacker decode", cborOriginal, decodeAsOriginal(cborOriginal[1])},
			{"vmihailenco encode", msgpackOriginal, encodeAsOriginal(msgpackOriginal[1])},
			{"vmihailenco decode", msgpackOriginal, decodeAsOriginal(msgpackOriginal[1])},
		},
	},
	{
		title:              "compat/cbor and compat/msgpack: times as fast as codec/cbor and codec/msgpack.",
		withoutJSONMethods: true,
		calls: []call{
			{"Own CBOR encode", cborOwn, encodeOwnBytes},
			{"Own CBOR decode", cborOwn, decodeOwnBytes},
			{"Own MessagePack encode", msgpackOwn, encodeOwnBytes},
			{"Own MessagePack decode", msgpackOwn, decodeOwnBytes},
			{"Own tagged encode", msgpackOwnWithTags, encodeOwnBytes},
			{"Own tagged decode", msgpackOwnWithTags, decodeOwnBytes},
		},
	},
}
