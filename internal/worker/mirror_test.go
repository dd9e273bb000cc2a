package worker

import (
	"reflect"
	"testing"
)

func TestAValueSurvivesItsMirror(t *testing.T) {
	type (
		status string
		Extra  struct{ Note string }
		actual struct {
			*Extra
			Statuses map[status][]status
			Secret   string `json:"-"`
		}
		plain struct {
			Note     *string
			Statuses map[string][]string
		}
	)
	for _, c := range []struct {
		actual actual
		plain  plain
	}{
		{actual{}, plain{}},
		{actual{Extra: &Extra{}, Statuses: map[status][]status{"a": {}, "b": nil, "c": {"d"}}}, plain{new(""), map[string][]string{"a": {}, "b": nil, "c": {"d"}}}},
	} {
		var back actual
		mirror, _ := mirrored[plain]{}.Mirror(&c.actual)
		if _ = (mirrored[plain]{}).Restore(mirror, &back); !reflect.DeepEqual(mirror, &c.plain) || !reflect.DeepEqual(back, c.actual) {
			t.Errorf("%+v became %+v and then %+v", c.actual, mirror, back)
		}
	}
}
