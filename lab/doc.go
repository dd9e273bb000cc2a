// Package lab checks what codecs do to Go values, and measures them against each other
// on a machine that is doing other things too. It is what `yard check` and `yard bench` run.
//
// Check suits a test:
//
//	if r := lab.Check(myCodec, orders, lab.CheckOptions{}); !r.Faithful() {
//		t.Error(r.Error, r.Differences)
//	}
//
// Compare checks, measures and ranks codecs against encoding/json:
//
//	c, err := lab.Compare(ctx, []codec.Codec{myCodec, cbor.Default()}, orders, lab.CompareOptions{})
//	fmt.Println(c.SameFormat, c.AnyFormat)
//
// Race measures any functions. Both it and Compare run their contenders in turn, in many short rounds,
// so that whatever slows the machine slows them all, and compare them round by round.
package lab
