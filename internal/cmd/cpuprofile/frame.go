package cpuprofile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// A frame is a function, with all that its name and file say about it.
type frame struct {
	name string // name is the whole name, less any type arguments.
	pkg  string // pkg is the import path.
	// function is the name within the package, such as (*Decoder).Decode.func1.
	function string

	// library and direction are set if the function does a library's encoding or decoding.
	library   *library
	direction direction

	isInLibrary bool // It is in a library's package, though its name may give no direction.
	isIO        bool // It reads or writes a stream.
	isOwn       bool // It is the user's own code, and no marshaler.
	isWrapper   bool // It is part of a codec or of yard, and so says nothing about who wanted the work.
	isAdapter   bool
	isLogger    bool
	isCapturing bool // It is capture's own work on its samples, which ends when the capturing does.
	allocates   bool
	collects    bool // It is a goroutine of the garbage collector.
}

// frames remembers the frame of each function.
type frames map[*profile.Function]*frame

// stackOf returns a sample's frames with the outermost first. An inlined call is a frame like any other.
func (known frames) stackOf(s *profile.Sample) []*frame {
	var stack []*frame
	for _, location := range s.Location {
		for _, line := range location.Line {
			if line.Function == nil || line.Function.Name == "" {
				continue
			}
			if known[line.Function] == nil {
				known[line.Function] = newFrame(line.Function.Name, line.Function.Filename)
			}
			stack = append(stack, known[line.Function])
		}
	}
	slices.Reverse(stack)
	return stack
}

func newFrame(symbol, file string) *frame {
	f := &frame{name: withoutTypeArguments(symbol)}
	f.pkg, f.function = splitName(f.name)
	f.library, f.direction = identify(f, file)

	f.isInLibrary = libraryOf(f.pkg) != nil
	f.isIO = ioMethod.MatchString(f.function) && !f.isInLibrary && !isWithin(f.pkg, inMemory...)
	isYards := isWithin(f.pkg, yard) && !isWithin(f.pkg, examples)
	f.isWrapper = f.isInLibrary || isYards || f.library != nil || marshaler.MatchString(f.function)
	f.isOwn = !f.isWrapper && isUsers(f.pkg, file)
	f.isLogger = isWithin(f.pkg, loggers...)
	f.isCapturing = isWithin(f.pkg, yard+"/capture/internal", yard+"/internal/capturefile")
	f.isAdapter = isWithin(f.pkg, yard+"/adapter", yard+"/internal/adapterutil")
	f.allocates = strings.HasPrefix(f.name, "runtime.mallocgc")
	f.collects = f.pkg == "runtime" && collector.MatchString(f.function)
	return f
}

// withoutTypeArguments drops what a generic function's name has in brackets, where other packages' paths appear.
func withoutTypeArguments(symbol string) string {
	start, end := strings.IndexByte(symbol, '['), strings.LastIndexByte(symbol, ']')
	if start < 0 || end < start {
		return symbol
	}
	return symbol[:start] + symbol[end+1:]
}

// splitName cuts a function's name after its import path. The linker escapes any dot in the path's last element.
func splitName(name string) (pkg, function string) {
	lastElement := strings.LastIndexByte(name, '/') + 1
	base, function, _ := strings.Cut(name[lastElement:], ".")
	pkg = name[:lastElement] + strings.ReplaceAll(base, "%2e", ".")
	// Without modules, a vendored package has the path of its copy.
	if i := strings.LastIndex("/"+pkg, "/vendor/"); i >= 0 {
		pkg = pkg[i+len("vendor/"):]
	}
	return pkg, function
}

// isWithin reports whether a package is one of the roots, or is below one.
func isWithin(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		rest, found := strings.CutPrefix(pkg, root)
		return found && (rest == "" || rest[0] == '/')
	})
}

var (
	// ioMethod matches the methods through which a Decoder or an Encoder reaches its stream.
	ioMethod = regexp.MustCompile(`^[^.]+\.(Read|ReadByte|ReadRune|ReadFrom|Write|WriteByte|WriteString|WriteTo|Flush)$`)
	// marshaler matches a type's own methods for a format, which are part of the work and not its cause.
	marshaler = regexp.MustCompile(`^[^.]+\.(Marshal|Unmarshal)(JSON|JSONTo|JSONFrom|Text|Binary|CBOR|Msgpack|YAML|XML)\b`)
	// collector matches the goroutines that collect garbage, and the stand-in for one whose stack was not readable.
	collector = regexp.MustCompile(`^(gcBgMarkWorker|bgsweep|bgscavenge|_GC)\b`)
)

// inMemory has the packages whose readers and writers are a library's own buffers, or only pass bytes on.
var inMemory = []string{"bytes", "strings", "bufio", "fmt", "encoding", "github.com/philhofer/fwd", "github.com/mailru/easyjson", "github.com/tinylib/msgp", yard}

// loggers choose their own library, so no change of the service's codec reaches what they spend.
var loggers = []string{"log/slog", "go.uber.org/zap", "github.com/rs/zerolog", "github.com/sirupsen/logrus", "github.com/go-kit/log", "k8s.io/klog"}

// standard has the first elements of the standard library's paths. A module's path need not have a dot, so that tells nothing.
var standard = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt
	go hash html image index internal io iter log maps math mime net os path plugin reflect regexp runtime slices sort strconv strings
	sync syscall testing text time unicode unique weak`)

// frameworks are known by name too, since a replaced module's files are not in the module cache.
var frameworks = []string{
	"github.com/gin-gonic", "github.com/labstack", "github.com/gofiber", "github.com/valyala/fasthttp", "github.com/go-chi", "github.com/jackc",
	"google.golang.org", "github.com/grpc-ecosystem", "connectrpc.com", "golang.org/x",
}

// isUsers reports whether a function is in the service's own code, and not in Go's or a dependency's.
func isUsers(pkg, file string) bool {
	if pkg == "main" || isWithin(pkg, examples) {
		return true
	}
	isDependency := strings.Contains(file, "@v") || strings.Contains("/"+file, "/vendor/")
	return !isDependency && !isWithin(pkg, standard...) && !isWithin(pkg, frameworks...)
}
