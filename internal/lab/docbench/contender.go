// Package docbench is the document mode of `yard bench`: it gives libraries that
// need no Go type the same four tasks, checks their answers, and races them.
//
// Each library has an engine, in a file named engine_*.go. To add one, implement that
// interface and list it in contenders. An engine reports what it reads to a tally, which is
// compared with encoding/json's before anything is timed.
package docbench

import (
	"slices"
	"strconv"
)

// A Task is a piece of work that every contender does on every message.
type Task string

// The tasks.
const (
	Validate Task = "validate"
	ReadAll  Task = "read-all"
	ReadFew  Task = "read-paths"
	Edit     Task = "edit"
)

// Tasks lists the tasks in the order that they run.
var Tasks = []Task{Validate, ReadAll, ReadFew, Edit}

// Title describes the task.
func (t Task) Title() string {
	return map[Task]string{
		Validate: "Validate",
		ReadAll:  "Parse and read every value",
		ReadFew:  "Read a few paths",
		Edit:     "Parse, set one field and write",
	}[t]
}

// The contenders' names.
const (
	Yard      = "yard/dom"
	Baseline  = "encoding/json"
	GjsonMap  = "gjson+map"
	GjsonEdit = "gjson+sjson"
	Fastjson  = "fastjson"
	Simdjson  = "simdjson-go"
	Sonic     = "sonic"
	Goccy     = "goccy/go-json"
)

// An engine does the tasks with one library, in the fastest way that the library
// documents. It keeps its parsers and buffers from one message to the next.
type engine interface {
	validate(m *message) error
	readAll(m *message, t *tally) error
	// readFew adds the scalar at each of the message's paths to t.
	readFew(m *message, t *tally) error
	// edit puts newValue at the message's target and returns the whole document,
	// which is valid until the next call.
	edit(m *message) ([]byte, error)
}

const newValue = "edited"

type contender struct {
	name string
	// start returns a new engine, or why the library cannot run here.
	start func() (engine, error)
}

var contenders = []contender{
	{Yard, newYard},
	{Baseline, newStandard},
	{GjsonMap, newGjsonMap},
	{GjsonEdit, newGjsonEdit},
	{Fastjson, newFastjson},
	{Simdjson, newSimdjson},
	{Sonic, newSonic},
	{Goccy, newGoccy},
}

// The variants' names.
const (
	Picker        = "yard/dom+picker"
	TrustedPicker = "yard/dom+trusted"
	GjsonValid    = "gjson+valid"
)

// A variant is another way in which a contender's library reads a few paths. It runs only that task,
// and does so whenever the contender runs.
type variant struct {
	contender
	of string
}

var variants = []variant{
	{contender{Picker, newPicker}, Yard},
	{contender{TrustedPicker, newTrustedPicker}, Yard},
	{contender{GjsonValid, newGjsonValid}, GjsonEdit},
}

func isVariant(name string) bool {
	return slices.ContainsFunc(variants, func(v variant) bool { return v.name == name })
}

// Names lists the contenders, without their variants.
func Names() []string {
	names := make([]string, len(contenders))
	for i, c := range contenders {
		names[i] = c.name
	}
	return names
}

// A step is one element of a path. For an object's member, index is negative. For an array's element,
// key holds the index as digits.
type step struct {
	key   string
	index int
}

func keyStep(key string) step { return step{key: key, index: -1} }
func indexStep(i int) step    { return step{key: strconv.Itoa(i), index: i} }
