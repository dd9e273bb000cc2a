package dom_test

import "testing"

func TestReadingAnEscapedStringLeavesItValid(t *testing.T) {
	const text = `{"k\"":"a\"b\\c\n\u00e9\ud83d\ude00"}`
	v := parse(t, text)
	if s, err := v.Field(`k"`).Text(); s != "a\"b\\c\né😀" || err != nil {
		t.Errorf("got %q, %v", s, err)
	}
	wantJSON(t, v, text)
}

func TestALoneSurrogateReadsAsTheReplacementAndIsWrittenBack(t *testing.T) {
	v := parse(t, `["\ud800x\udc00"]`)
	must(t, v.Append("", v.Index(0)))
	for element := range v.Elements() {
		if s, err := element.Text(); s != "\uFFFDx\uFFFD" || err != nil {
			t.Errorf("got %q, %v", s, err)
		}
	}
	wantJSON(t, v, `["\ud800x\udc00","\ud800x\udc00"]`)
}

func TestAppendingToBorrowedBytesChangesNothing(t *testing.T) {
	v := parse(t, `{"a":"x","b":"\n","c":"\t","n":1}`)
	must(t, v.SetString("d", "y"))
	must(t, v.SetString("e", "\n"))
	must(t, v.SetString("f", "z"))
	want := v.String()
	for key, member := range v.Members() {
		b, _ := member.Bytes()
		n, _ := member.Numeral()
		if cap(key) != len(key) || cap(b) != len(b) || cap(n) != len(n) {
			t.Errorf("%s has spare capacity", key)
		}
	}
	wantJSON(t, v, want)
}
