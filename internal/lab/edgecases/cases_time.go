package edgecases

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"time"
)

func timeCases() []Case {
	const stamp = "2024-02-29T12:30:45Z"
	whole := time.Date(2024, 2, 29, 12, 30, 45, 0, time.UTC)
	fine, zoned := whole.Add(123_456_789), whole.In(time.FixedZone("", 8*60*60))
	show := func(m Message) string { return m.Time.Format(time.RFC3339Nano) }
	wait := func(m Message) string { return fmt.Sprint(m.Wait) }
	const lacking = "time but its own message"
	return []Case{{
		Name: "nanoseconds", Sent: fine.Format(time.RFC3339Nano),
		typed: roundTrip(Message{Time: fine}, show, changes{stamp: Rounded}),
	}, {
		Name: "offset", Sent: zoned.Format(time.RFC3339),
		typed: roundTrip(Message{Time: zoned}, show, changes{stamp: UTC}),
	}, {
		Name: "written-as", Sent: stamp + ", to see how it is written",
		typed: writing(Message{Time: whole}, func(_ subject, data []byte) Cell { return timeForm(data, whole) }),
	}, {
		Name: "from-rfc3339", Sent: "the string " + stamp + ", into a time",
		typed: needs(lacking, keyed, reading(one("Time", text(stamp)), show, changes{stamp: Accepted})),
	}, {
		Name: "from-unix", Sent: fmt.Sprintf("the integer %d, into a time", whole.Unix()),
		typed: needs(lacking, keyed, reading(one("Time", integer(whole.Unix())), show, changes{stamp: Accepted})),
	}, {
		Name: "duration", Sent: "a time.Duration of 1h30m0.000000001s",
		typed: roundTrip(Message{Wait: new(90*time.Minute + 1)}, wait, nil),
	}}
}

// timeForm looks for each known spelling of a whole second in a message.
func timeForm(data []byte, t time.Time) Cell {
	for _, form := range []struct {
		bytes []byte
		cell  Cell
	}{
		{t.AppendFormat(nil, time.RFC3339), Cell{RFC3339, "wrote RFC 3339 text"}},
		{strconv.AppendInt(nil, t.Unix(), 10), Cell{Unix, "wrote the seconds since 1970 as digits"}},
		{binary.BigEndian.AppendUint32(nil, uint32(t.Unix())), Cell{Unix, "wrote the seconds since 1970 as a big-endian integer"}},
		{binary.AppendUvarint(nil, uint64(t.Unix())), Cell{Unix, "wrote the seconds since 1970 as a varint"}},
	} {
		if bytes.Contains(data, form.bytes) {
			return form.cell
		}
	}
	return Cell{Other, "wrote neither RFC 3339 nor the seconds since 1970"}
}
