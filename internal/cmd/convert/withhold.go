package convert

import (
	"errors"
	"strings"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/input"
)

// This file keeps what --redact would replace from getting out by another way.

const (
	withheldHint    = "--redact withholds the details, which could quote the message"
	invalidUTF8Hint = "convert the text to UTF-8, or add --replace-invalid-utf8"
	opaqueAnyCause  = "--redact cannot search the bytes of an Any"
	opaqueAnyHint   = "add --protojson, which opens it"
)

// plainCauses are the beginnings of causes that can be shown, since these words are yard's own.
var plainCauses = []string{
	"comment", "control character", "empty input", "invalid UTF-8", "line break inside a string", "log prefix",
	"malformed escape", "malformed number", "missing colon", "missing comma or bracket", "single quotes", "trailing comma",
	"unexpected end of input", "unknown escape", "unknown literal", "unquoted key", "unquoted text", opaqueAnyCause,
}

// withholdText takes all of a message's text out of an error that was met before the redaction. That
// includes the path, since the keys inside a redacted value are secret too.
func withholdText(failure *fault.Error) {
	failure.Path = ""
	switch {
	case errors.Is(failure, fault.ErrTooLarge), errors.Is(failure, fault.ErrTooDeep), errors.Is(failure, fault.ErrPath):
		// These speak only of limits and of flags.
	case errors.Is(failure, fault.ErrNotFound):
		failure.Hint = withheldHint // The cause names a step of --at, and the hint lists keys.
	case failure.Hint == invalidUTF8Hint || failure.Hint == opaqueAnyHint:
		failure.Cause = plainCause(failure)
	default:
		failure.Cause, failure.Hint = plainCause(failure), withheldHint
	}
}

func plainCause(failure *fault.Error) string {
	for _, cause := range plainCauses {
		if strings.HasPrefix(failure.Cause, cause) {
			return cause
		}
	}
	if failure.Err == nil {
		return "bad message"
	}
	return failure.Err.Error()
}

// withholdPath is withholdText for the error of a query, whose other parts quote only the query.
func (o Options) withholdPath(err error) error {
	if failure, ok := errors.AsType[*fault.Error](err); ok && len(o.Redact) > 0 {
		failure.Path = ""
	}
	return err
}

// checkAfterCut returns an error for a message that could be the last part of the malformed text before
// it, if --redact would hide more of it there than it does in a message.
func (c *converter) checkAfterCut(m input.Message) error {
	if m.Cut == nil || c.redactions == nil {
		return nil
	}
	// Under --at or --split, the queries do not start from the malformed text's top, so they cannot be tried on it.
	isTopLevel := c.Input.At == "" && c.Input.Split != input.SplitAlways
	if isTopLevel && c.isRedactedAlike(m) {
		return nil
	}
	return fault.New(string(JSON), fault.ErrSyntax, "this could be part of the malformed message before it",
		"--redact could miss a value in it")
}

// isRedactedAlike reports whether the redaction of a message hides all that it would hide in a part of the Cut.
func (c *converter) isRedactedAlike(m input.Message) bool {
	document, path := m.Cut.Enclose(m.Data)
	parser := dom.ParseOptions{ReplaceInvalidUTF8: true}
	// An error leaves an invalid Value, which each later step refuses.
	whole, _ := parser.ParseJSON(c.arena, document)
	alone, _ := parser.ParseJSON(c.arena, m.Data)
	_, wholeErr := c.redactions.Replace(whole, c.replacement)
	part := whole.Get(path)
	_, partErr := c.redactions.Replace(part, c.replacement)
	_, aloneErr := c.redactions.Replace(alone, c.replacement)
	return errors.Join(wholeErr, partErr, aloneErr) == nil && path != "" && part.Equal(alone)
}
