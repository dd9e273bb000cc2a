package e2e

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/marshalyard/yard/internal/testkit"
)

// version is made up, so it may enter only a temporary module cache. Git and the proxy
// serve the same one, and so share what is compiled.
const version = "v0.0.1"

func fileURL(folder string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(folder), "/")}).String()
}

// isolate returns an environment with an empty module cache and no network. Modules come
// from the given proxies, and then from what the user's own cache has downloaded.
func isolate(t *testing.T, proxies ...string) []string {
	t.Helper()
	run(t, root, nil, "go", "mod", "download")
	downloads := filepath.Join(run(t, root, nil, "go", "env", "GOMODCACHE"), "cache", "download")
	return []string{
		"GOENV=off", "GOWORK=off", "GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=", "GOTOOLCHAIN=local",
		"GOCACHE=" + run(t, root, nil, "go", "env", "GOCACHE"),
		"GOMODCACHE=" + t.TempDir(),
		"GOPROXY=" + strings.Join(append(proxies, fileURL(downloads)), ","),
		trimmed + " -modcacherw", // or the folder could not be removed
	}
}

// gitConfig keeps git from the user's settings and from the network.
var gitConfig = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file"}

// repository returns a git repository with the working tree as its tagged commit.
func repository(t *testing.T) string {
	t.Helper()
	for _, name := range strings.Fields(run(t, root, nil, "git", "rev-parse", "--local-env-vars")) {
		if _, set := os.LookupEnv(name); set { // as in a hook, where they name the user's repository
			t.Setenv(name, "")
			check(t, os.Unsetenv(name))
		}
	}
	folder := copyCheckout(t)
	for _, args := range []string{"init -q", "add .", "-c user.name=yard -c user.email=yard@example.com commit -q -m Release", "tag " + version} {
		run(t, folder, gitConfig, "git", strings.Fields(args)...)
	}
	return folder
}

// proxy returns the URL of a folder that serves the working tree as a module zip.
func proxy(t *testing.T) string {
	t.Helper()
	var archive bytes.Buffer
	check(t, zip.CreateFromDir(&archive, module.Version{Path: modulePath, Version: version}, copyCheckout(t)))
	folder := t.TempDir()
	for name, content := range map[string][]byte{
		"list":            []byte(version + "\n"),
		version + ".info": []byte(`{"Version":"` + version + `"}`),
		version + ".mod":  testkit.ReadFile(t, filepath.Join(root, "go.mod")),
		version + ".zip":  archive.Bytes(),
	} {
		write(t, filepath.Join(folder, modulePath, "@v", name), content)
	}
	return fileURL(folder)
}

func TestAnInstalledCommandRunsTypedBenchFromAnotherFolder(t *testing.T) {
	compiles(t)
	for name, install := range map[string]func(t *testing.T, bin string){
		"from a clone": func(t *testing.T, bin string) {
			origin, clone := repository(t), t.TempDir()
			run(t, clone, gitConfig, "git", "clone", "-q", origin, ".")
			run(t, clone, []string{bin, trimmed, "GOWORK=off"}, "go", "install", ".")
		},
		"from a git URL": func(t *testing.T, bin string) {
			env := slices.Concat(isolate(t), gitConfig, []string{
				bin, "GOPRIVATE=" + modulePath, "GIT_CONFIG_COUNT=1",
				"GIT_CONFIG_KEY_0=url." + fileURL(repository(t)) + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + modulePath,
			})
			run(t, t.TempDir(), env, "go", "install", modulePath+"@latest")
		},
		"from a module zip": func(t *testing.T, bin string) {
			run(t, t.TempDir(), append(isolate(t, proxy(t)), bin), "go", "install", modulePath+"@latest")
		},
	} {
		t.Run(name, func(t *testing.T) {
			if name != "from a module zip" {
				needs(t, "git")
			}
			// The sources go with the subtest's folders, so the command has only what it embeds.
			bin := t.TempDir()
			if !t.Run("install", func(t *testing.T) { install(t, "GOBIN="+bin) }) {
				return
			}
			folder := t.TempDir()
			write(t, filepath.Join(folder, "go.mod"), []byte("module example.com/till\n\ngo 1.24\n"))
			write(t, filepath.Join(folder, "sale.go"), []byte("package till\n\ntype Sale struct {\n\tItem  string\n\tCents int64\n}\n"))
			out := run(t, folder, []string{"YARD_CACHE=" + t.TempDir()}, filepath.Join(bin, "yard"),
				"bench", "--type", "example.com/till.Sale", "--time", "1ms", "--codecs", "yard/json,msgp")
			if !strings.HasPrefix(out, "To keep JSON: ") || !strings.Contains(out, " msgp ") || strings.Contains(out, "failed") {
				t.Errorf("got:\n%s", out)
			}
		})
	}
}

func TestAModuleThatImportsJSONAndDomCompilesNoThirdPartyPackageButXSys(t *testing.T) {
	compiles(t)
	env, folder := isolate(t, proxy(t)), t.TempDir()
	write(t, filepath.Join(folder, "main.go"), testkit.ReadFile(t, "testdata/importer.go"))
	run(t, folder, env, "go", "mod", "init", "example.com/importer")
	run(t, folder, env, "go", "get", modulePath+"@"+version)
	run(t, folder, env, "go", "get", ".")
	if got := run(t, folder, env, "go", "run", "."); got != "Lyon" {
		t.Errorf("the program printed %q", got)
	}
	listed := run(t, folder, env, "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", ".")
	modules := slices.Compact(slices.Sorted(strings.FieldsSeq(listed)))
	modules = slices.DeleteFunc(modules, func(m string) bool { return m == "golang.org/x/sys" }) // which only amd64 needs
	if want := []string{"example.com/importer", modulePath}; !slices.Equal(modules, want) {
		t.Errorf("it compiles packages of %v, want %v", modules, want)
	}
}
