package edgecases

import (
	"bytes"
	"strconv"
)

func showText(m Message) string { return strconv.QuoteToASCII(m.Text) }

func textCases() []Case {
	const (
		chinese, emoji  = "订单已支付，𠮷", "👩‍👩‍👧 🇨🇳"
		invalid, mended = "a\xffb", "a\ufffdb"
		html            = "<b>&</b>"
	)
	survives := func(name, s string) Case {
		return Case{Name: name, Sent: s, typed: roundTrip(Message{Text: s}, showText, nil), document: lookingUp(`"`+s+`"`, guess{s, Kept})}
	}
	// spelled puts s between quotes as it is, so in JSON it may have escapes.
	spelled := func(name, sent, s string, guesses ...guess) Case {
		known := changes{}
		for _, g := range guesses {
			known[strconv.QuoteToASCII(g.text)] = g.outcome
		}
		return Case{Name: name, Sent: sent, typed: reading(one("Text", text(s)), showText, known), document: lookingUp(`"`+s+`"`, guesses...)}
	}
	inJSON := func(c Case) Case {
		c.typed = needs("escapes", []format{jsonText}, c.typed)
		return c
	}
	return []Case{
		survives("chinese", chinese),
		survives("emoji", emoji),
		inJSON(spelled("pair", `the escapes \ud83d\ude00`, `\ud83d\ude00`, guess{"😀", Kept}, guess{"\ufffd\ufffd", Replaced})),
		inJSON(spelled("lone", `the escape \ud800, between a and b`, `a\ud800b`, guess{mended, Replaced}, guess{`a\ud800b`, Literal})),
		inJSON(Case{
			Name: "html", Sent: html + ", to see how it is written",
			typed:    writing(Message{Text: html}, func(_ subject, data []byte) Cell { return escaping(data) }),
			document: rewriting(`"`+html+`"`, escaping),
		}),
		{
			Name: "utf8-out", Sent: `the Go string "a\xffb"`,
			typed: roundTrip(Message{Text: invalid}, showText, changes{strconv.QuoteToASCII(mended): Replaced}),
		},
		spelled("utf8-in", "a string with the byte 0xFF", invalid, guess{invalid, Accepted}, guess{mended, Replaced}),
		spelled("control", "a string with the byte 0x01, which JSON must escape", "a\x01b", guess{"a\x01b", Accepted}),
	}
}

func escaping(data []byte) Cell {
	if bytes.Contains(data, []byte("<b>&")) {
		return Cell{Literal, "wrote <, > and & as they are"}
	}
	if bytes.Contains(bytes.ToLower(data), []byte(`\u003cb\u003e\u0026`)) {
		return Cell{Escaped, `wrote \u003c, \u003e and \u0026`}
	}
	return Cell{Other, "wrote them in another way"}
}
