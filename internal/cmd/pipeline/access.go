package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/marshalyard/yard/internal/worker/pipeline"
)

// PasswordVariable is the environment variable that holds SASL's password, unless a file does.
const PasswordVariable = "YARD_SASL_PASSWORD"

// largestCredential is several times the size of a system's whole bundle of authorities.
const largestCredential = 4 << 20

// Mechanisms returns the choices of --sasl.
func Mechanisms() []pipeline.Mechanism {
	return []pipeline.Mechanism{pipeline.Plain, pipeline.ScramSHA256, pipeline.ScramSHA512}
}

// Access has the flags that say how to get into the user's Kafka. It says where the secrets are, and holds none.
type Access struct {
	TLS                       bool // Each of the three files implies TLS.
	CAFile, CertFile, KeyFile string
	Mechanism                 pipeline.Mechanism
	User, PasswordFile        string
}

func (a Access) check(brokers []string) error {
	switch {
	case strings.Contains(strings.Join(brokers, ","), "@"): // The error leaves the address out, since it may have a password.
		return errors.New("--brokers takes only host:port: to log in, use --sasl and --sasl-user")
	case a != Access{} && len(brokers) == 0:
		return errors.New("the --tls and --sasl flags are for --transport kafka with --brokers")
	case (a.CertFile == "") != (a.KeyFile == ""):
		return errors.New("--tls-cert and --tls-key go together: if one file has both, name it twice")
	case a.Mechanism == "" && (a.User != "" || a.PasswordFile != ""):
		return errors.New("--sasl-user and --sasl-password-file need --sasl, which names the mechanism")
	case a.Mechanism != "" && a.User == "":
		return errors.New("--sasl needs --sasl-user")
	}
	return nil
}

// takePassword removes the password from the environment, so that no program that yard starts inherits it.
func takePassword() (string, error) {
	password := os.Getenv(PasswordVariable)
	return password, os.Unsetenv(PasswordVariable)
}

// load reads each file once, so that it may be a pipe. A password file wins over the environment's password.
func (a Access) load(environmentPassword string) (pipeline.Security, error) {
	s := pipeline.Security{TLS: a.TLS || a.CAFile != "" || a.CertFile != "", Mechanism: a.Mechanism, User: a.User}
	for _, file := range []struct {
		flag, path string
		content    *[]byte
	}{
		{"--tls-ca", a.CAFile, &s.CA},
		{"--tls-cert", a.CertFile, &s.Certificate},
		{"--tls-key", a.KeyFile, &s.Key},
		{"--sasl-password-file", a.PasswordFile, &s.Password},
	} {
		if file.path == "" {
			continue
		}
		content, err := readCredential(file.path)
		// The error leaves the path out, in case the secret itself was given in its place.
		if withPath, ok := errors.AsType[*fs.PathError](err); ok {
			err = withPath.Err
		}
		if err != nil {
			return pipeline.Security{}, fmt.Errorf("%s: cannot use the file: %w", file.flag, err)
		}
		*file.content = content
	}
	if a.Mechanism == "" {
		return s, nil
	}
	if a.PasswordFile == "" {
		s.Password = []byte(environmentPassword)
	} else {
		s.Password = bytes.TrimRight(s.Password, "\r\n")
	}
	if len(s.Password) == 0 {
		return pipeline.Security{}, errors.New("--sasl needs a password: put it in " + PasswordVariable + ", or in the file that --sasl-password-file names")
	}
	return s, nil
}

// readCredential returns a file's text. Windows tools may save it with a byte order mark, or in UTF-16.
func readCredential(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	content, err := io.ReadAll(io.LimitReader(text, largestCredential+1))
	switch {
	case err != nil:
		return nil, err
	case len(content) == 0:
		return nil, errors.New("it is empty")
	case len(content) > largestCredential:
		return nil, errors.New("it is larger than 4 MiB")
	}
	return content, nil
}
