package cmd

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var module, _ = filepath.Abs("../..")

func yard(t *testing.T, stdin string, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	status = Run(t.Context(), os.DirFS(module), args, strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

func TestBadUsageOrInputExitsWithTwo(t *testing.T) {
	for args, want := range map[string]string{
		"nope":                                        `unknown command "nope"`,
		"help nope":                                   `unknown command "nope"`,
		"help bench nope":                             `unknown command "nope" for "yard bench"`,
		"convert --get a --get b":                     `already has "a": for several values, write --pick`,
		"schema --type a.B --type a.C":                "only yard bench and yard check take several types",
		"bench --at a --at b":                         `already has "a"`,
		"bench --capture a --capture b":               "copy the files of both captures into one folder",
		"bench --capture=":                            "name the folder that was given to capture.New",
		"bench --capture a x.json":                    "leave out the files",
		"bench --capture a --at data":                 "a capture describes its own",
		"bench --capture a --mode both":               "leave out --mode",
		"bench --capture a --goroutines 2":            "measure one type",
		"check --capture a --schema s.json":           "--schema describes one type",
		"check --capture a --matrix":                  "leave out --capture",
		"check --type a.B --type a.C x.json":          "with 2 types, name 2 files or folders of samples and not 1",
		"check --type= absent.json":                   "absent.json: ",
		"bench --type a.B --type a.B --mode document": "leave out --type",
		"bench --nope":                                "Run 'yard bench --help'",
		"bench --time 0s":                             "--time must be above zero",
		"bench --mix 3":                               "write two weights",
		"bench --threshold 5":                         "add --against",
		"bench --against x --threshold 0":             "above zero",
		"bench --against nope.json":                   "nope.json",
		"bench --mix 0:0":                             "write two weights",
		"bench --goal speed":                          "choose from: cpu, size",
		"bench --cpu-share 160":                       "from 0 to 100",
		"bench --goroutines 1,0":                      "from 1 to 4096",
		"bench --profile":                             "add --out DIR",
		"bench --workload nope":                       "choose from user, order",
		"bench --workload user x.json":                "leave out the files",
		"bench --mode document --type a.B":            "leave out --type",
		"bench --mode typed --codecs fastjson":        `"fastjson" needs --mode document`,
		"pipeline --transport http --pattern pub-sub": "are for --transport zmq",
		"pipeline --transport http --brokers a":       "is for --transport kafka",
		"pipeline --sizes 1k,big":                     "--sizes: write a size",
		"pipeline --count 0":                          "from 1 to a billion",
		"soak --rate 0":                               "must be 1 or more",
		"soak --codecs fastjson":                      "yard soak runs only codecs for a Go type: choose from encoding/json",
		"pipeline --codecs fastjson":                  "yard pipeline runs only codecs for a Go type",
		"pipeline --type a.B --codecs hyperpb":        "only decodes",
		"bench --codecs protojson":                    "takes only generated Protobuf messages",
		"bench --from protobuf":                       "need their generated message",
		"bench --type a.B --framing none":             "name a file of them",
		"check --baseline hyperpb":                    "choose from: encoding/json",
		"check --baseline nope":                       "choose from: encoding/json, json/v2, json/v2+tuned",
		"check --baseline=":                           "choose from: encoding/json",
		"check --baseline cbor":                       "it could mean fxamacker/cbor, yard/cbor",
		"check --baseline gob+tuned":                  "only one configuration",
		"check --baseline gob --baseline msgp":        "a run has one baseline",
		"check --baseline gob --matrix":               "leave out --baseline",
		"bench --baseline gob --mode document":        "--baseline is for the typed codecs",
		"check --allow all":                           "choose from: offsets",
		"check --timeout 0s":                          "--timeout must be above zero",
		"bench --codecs nope":                         `unknown codec "nope"`,
		"bench --split maybe":                         "choose from: auto, always, never",
		"bench --max-size 2GiB":                       "between 1 byte and 1GiB",
		"bench --sample-size lots":                    "write a size such as",
		"bench absent.json":                           "absent.json: ",
		"bench":                                       "yard: <stdin>:2:8: trailing comma in /a: JSON allows none; remove it\n",
		"bench --at a":                                "no messages to measure",
		"schema --as yaml":                            "choose from: go, proto, jsonschema",
		"schema --write-tags":                         "--write-tags edits a Go type",
		"schema --write-tags --as go":                 "print or compare in a second run",
		"schema --against absent.proto":               "--against: stat absent.proto",
		"schema --against=":                           "--against takes a .proto file",
		"schema --type a.B x.json":                    "from samples or from --type",
		"schema --package a.b":                        "no name for a Go package",
		"schema --as proto --package a-b":             "is no package name",
		"schema --name order":                         "no name for a type",
		"schema --at a":                               "no messages to describe",
		"check --schema absent.json":                  "--schema: absent.json: ",
		"check --schema s.json --mode document":       "leaves them all out",
		"completion tcsh":                             `unknown command "tcsh"`,
		"convert --to yaml":                           "choose from: json, cbor",
		"convert --to protobuf":                       "add --proto FILE --message NAME",
		"convert --to cbor --pretty":                  "--pretty is for JSON output",
		"convert --from cbor":                         "<stdin>: record 1, offset 0: document larger than",
		"convert --get /~":                            "--get: dom: malformed path",
		"convert --get a.0":                           "<stdin>:1:1: no element 0 in /a: it is an array of length 0",
		"convert --max-size 4":                        "document larger than 4 B",
		"convert - -":                                 "named twice",
	} {
		stdin := "{\"a\":[]}\n"
		if args == "bench" {
			stdin += `{"a":[1,]}`
		}
		if status, stdout, stderr := yard(t, stdin, strings.Fields(args)...); status != 2 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("yard %s: status %d, output %q, error %q", args, status, stdout, stderr)
		}
	}
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	root := Root(nil)
	addCompletion(root)
	for queue := []*cobra.Command{root}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		path := queue[0].CommandPath()
		_, examples, _ := strings.Cut(succeed(t, "", append(strings.Fields(path)[1:], "--help")...), "Examples:")
		if examples, _, _ = strings.Cut(examples, "\n\n"); !strings.Contains(examples, path) {
			t.Errorf("%s has the examples %q", path, examples)
		}
	}
}

func TestTheVersionNamesTheGoRelease(t *testing.T) {
	if line := succeed(t, "", "version"); !strings.HasPrefix(line, "yard ") || !strings.Contains(line, runtime.Version()) || line != succeed(t, "", "--version") {
		t.Errorf("got %q", line)
	}
}
