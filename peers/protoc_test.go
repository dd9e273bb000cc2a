package peers

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/schema"
	"github.com/marshalyard/yard/internal/testkit"
)

func protocAccepts(t *testing.T, samples *schema.Samples, name string) {
	t.Helper()
	inferred, _ := samples.Infer(name)
	source, err := inferred.Proto("messages")
	check(t, err)
	folder := t.TempDir()
	check(t, os.WriteFile(filepath.Join(folder, "m.proto"), []byte(source), 0o644))
	if out, err := exec.Command(python(t), "-m", "grpc_tools.protoc", "-I"+folder, "--python_out="+folder, "m.proto").CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", name, err, out)
	}
}

func TestProtocAcceptsAwkwardNames(t *testing.T) {
	var samples schema.Samples
	check(t, samples.Add([]byte(`{"id":1,"ID":2,"i_d":3,"message":{"option":[[1]],"map":{"10":[null]}},"+1":1,"名":"","[a]":0,"-":{},"mapEntry":null,"a_b":1,"aB":2}`)))
	protocAccepts(t, &samples, "string")
}

func TestProtocAcceptsWhatIsInferredFromTheCorpus(t *testing.T) {
	for _, name := range testkit.CorpusFiles(t) {
		var samples schema.Samples
		_, err := input.Read([]string{name}, input.Options{Split: input.SplitAuto}, func(m input.Message) error { return samples.Add(m.Data) })
		check(t, err)
		protocAccepts(t, &samples, filepath.Base(name))
	}
}
