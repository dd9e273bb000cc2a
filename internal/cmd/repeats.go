package cmd

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseRepeats makes it an error to give two values to a flag that takes one name, such as that of a file,
// a type or a path. The second would replace the first, and what the first names would be left out without a word.
// A setting, such as a length of time, keeps its last value, so that a script can override it.
func refuseRepeats(c *cobra.Command) {
	c.Flags().VisitAll(func(f *pflag.Flag) {
		switch f.Value.(type) {
		case typeList, *protoFiles: // These keep every value.
		default:
			if f.Value.Type() == "string" {
				f.Value = &once{Value: f.Value, remedy: repeatRemedies[f.Name]}
			}
		}
	})
}

// repeatRemedies says how to get what the user may have wanted from repeating a flag.
var repeatRemedies = map[string]string{
	"get":     ": for several values, write --pick a,b",
	"type":    ": only yard bench and yard check take several types",
	"capture": ": copy the files of both captures into one folder",
}

// A once is a flag that refuses a second, different value.
type once struct {
	pflag.Value
	remedy string
	isSet  bool
}

func (o *once) Set(text string) error {
	if o.isSet && text != o.String() {
		return fmt.Errorf("it takes one value, and already has %q%s", o.String(), o.remedy)
	}
	o.isSet = true
	return o.Value.Set(text)
}
