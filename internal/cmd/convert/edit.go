package convert

import (
	"errors"
	"slices"
	"strings"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/dom/jsonpath"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/input"
)

// process takes one message through the recipe, and writes what is left of it.
func (c *converter) process(root dom.Value) error {
	c.read++
	c.sawArray = c.sawArray || root.Kind() == dom.Array
	for _, condition := range c.conditions {
		holds, err := condition.Matches(root)
		if !holds {
			return blame("--where", c.withholdPath(err))
		}
	}
	c.kept++
	if err := c.redact(root); err != nil {
		return blame("--redact", c.withholdPath(err))
	}
	for _, file := range c.patches {
		if err := root.Patch(file.patch); err != nil {
			return blame(file.flag, err)
		}
	}
	for _, file := range c.merges {
		if root.Kind() != dom.Object && file.patch.Kind() == dom.Object && !c.warnedOfMerge {
			c.warnedOfMerge = true
			c.warn("%s replaces each message that is not an object, as RFC 7396 says%s", file.flag, c.splitAdvice())
		}
		if err := root.MergePatch(file.patch); err != nil {
			return blame(file.flag, err)
		}
	}
	v := root.Get(c.Get)
	switch {
	case !v.Exists():
		return v.Err()
	case c.query != nil || len(c.picks) > 0:
		return c.writeSelection(v)
	}
	return c.write(v)
}

// blame adds to an error about a message the flag that met it. The error's position is then the message's.
func blame(flag string, err error) error {
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		failure.Cause, failure.Offset = flag+": "+failure.Cause, fault.NoOffset
	}
	return err
}

func (c *converter) redact(root dom.Value) error {
	if c.redactions == nil {
		return nil
	}
	// The count of one query says whether it is idle. Those of a union have to be asked one by one.
	isUnion := len(c.Redact) > 1
	if isUnion {
		c.idle = slices.DeleteFunc(c.idle, func(q *jsonpath.Query) bool {
			c.matches, _ = q.AppendValues(c.matches[:0], root) // Replace meets any error again.
			return len(c.matches) > 0
		})
	}
	n, err := c.redactions.Replace(root, c.replacement)
	if n > 0 && !isUnion {
		c.idle = nil
	}
	return err
}

// redactsAtAnyDepth reports whether a query of --redact may have a descendant segment.
func (o Options) redactsAtAnyDepth() bool {
	return slices.ContainsFunc(o.Redact, func(text string) bool { return strings.Contains(text, "..") })
}

// splitAdvice returns the end of a warning, if its cause may be that an array was taken as one message.
func (c *converter) splitAdvice() string {
	if !c.sawArray || c.From != JSON || c.Input.Split == input.SplitAlways {
		return ""
	}
	return ": to take an array's elements as the messages, add --split always"
}

// warnOfIdleFlags points out each flag that found nothing in the whole input, as a misspelt one would.
func (c *converter) warnOfIdleFlags() {
	if c.read > 0 && c.kept == 0 {
		if c.splitAdvice() != "" {
			c.warn("no message passed --where%s", c.splitAdvice())
			return
		}
		for _, text := range c.Where {
			if strings.HasPrefix(text, "$[?") {
				c.warn("no message passed %s, which tests a message's children: to test the message, leave out the $[? and ]", spell("--where", text))
			}
		}
	}
	if c.written == 0 {
		return
	}
	for _, q := range c.idle {
		c.warn("%s selected nothing in any message%s", spell("--redact", q.String()), c.splitAdvice())
	}
	for _, p := range c.picks {
		if !p.found {
			c.warn("%s found nothing in any message%s", spell("--pick", p.path), c.splitAdvice())
		}
	}
}
