// Package dom parses, queries, edits and writes documents that have no schema. It
// replaces map[string]any, and with a reused arena it allocates nothing.
//
//	a := arena.New()
//	order, err := dom.ParseJSON(a, data)
//	price, err := order.Get("items.0.price").Float64()
//	err = order.SetString("status", "paid")
//	out, err = order.AppendJSON(out[:0])
//	a.Reset()
//
// ParseCBOR, ParseMsgPack, AppendCBOR and AppendMsgPack do the same for those formats,
// in any combination, and Decode fills a Go value. Patch and MergePatch apply RFC 6902
// and RFC 7396, and Walk visits every value. A Picker reads a few paths without
// parsing the rest.
//
// # Paths
//
// A path is dotted, as in "items.0.price", or a JSON Pointer (RFC 6901) if it starts
// with a slash. In a dotted path, write \. for a dot, \\ for a backslash and \/ for a
// leading slash. A step is an index in an array and a key in an object. The empty
// path is the value itself.
//
// # What is kept
//
// Whatever is not edited is written back as it was read, less the white space: every
// digit of a number, every escape of a string, the order of keys, and repeated keys.
// Looking up a repeated key finds the last one, and a \u escape for half a surrogate
// pair reads as U+FFFD, both as in encoding/json.
//
// # Concurrency
//
// Any number of goroutines may read a document at once. An edit needs the document
// and its arena to itself.
package dom
