package pipeline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/marshalyard/yard/internal/worker/pipeline"
)

func fileWith(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "credential")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAPasswordFileLosesOnlyItsMarkAndFinalLineEndings(t *testing.T) {
	for content, want := range map[string]string{
		"a": "a", "a\n": "a", "a\r\n": "a", "a\r": "a", "a\n\n": "a", " a \xff\n": " a \xff",
		"\xef\xbb\xbfa\r\n": "a", "\xff\xfea\x00\r\x00\n\x00": "a",
	} {
		security, err := Access{Mechanism: pipeline.Plain, User: "u", PasswordFile: fileWith(t, content)}.load("another")
		if err != nil || string(security.Password) != want {
			t.Errorf("%q gives %q, %v", content, security.Password, err)
		}
	}
}

// A mark would hide the first certificate of a bundle, and the others would still be read.
func TestAByteOrderMarkDoesNotHideACertificate(t *testing.T) {
	const pem = "-----BEGIN CERTIFICATE-----\n"
	security, err := Access{CAFile: fileWith(t, "\xef\xbb\xbf"+pem)}.load("")
	if err != nil || string(security.CA) != pem {
		t.Errorf("got %q, %v", security.CA, err)
	}
}

func TestARefusedLoginPointsOutWhiteSpaceAroundThePassword(t *testing.T) {
	for password, want := range map[string]bool{"a b": false, "a ": true, "\ta": true} {
		c := cluster{security: pipeline.Security{Password: []byte(password)}}
		err := c.explain(kerr.SaslAuthenticationFailed)
		if strings.Contains(err.Error(), "white space") != want {
			t.Errorf("%q: got %v", password, err)
		}
	}
}

func TestBadAccessIsRefusedWithoutShowingASecret(t *testing.T) {
	const secret = "hunter2"
	brokers, junk := []string{"127.0.0.1:1"}, fileWith(t, secret)
	for _, c := range []struct {
		brokers []string
		access  Access
		want    string
	}{
		{[]string{"u:" + secret + "@127.0.0.1:1"}, Access{}, "only host:port"},
		{nil, Access{TLS: true}, "with --brokers"},
		{brokers, Access{KeyFile: junk}, "go together"},
		{brokers, Access{User: "u"}, "need --sasl"},
		{brokers, Access{Mechanism: pipeline.Plain}, "needs --sasl-user"},
		{brokers, Access{Mechanism: pipeline.Plain, User: "u", PasswordFile: fileWith(t, "\n")}, "needs a password"},
		{brokers, Access{Mechanism: pipeline.Plain, User: "u", PasswordFile: secret}, "--sasl-password-file: cannot use"},
		{brokers, Access{CAFile: fileWith(t, "")}, "--tls-ca: cannot use the file: it is empty"},
		{brokers, Access{CAFile: fileWith(t, strings.Repeat("x", largestCredential+1))}, "larger than 4 MiB"},
		{brokers, Access{CAFile: junk}, "no certificate in PEM"},
		{brokers, Access{CertFile: junk, KeyFile: junk}, "a certificate and its key"},
	} {
		t.Setenv(PasswordVariable, secret)
		_, err := Run(t.Context(), Options{Transport: pipeline.Kafka, Brokers: c.brokers, Access: c.access})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), secret) {
			t.Errorf("want %q, got %v", c.want, err)
		}
		if os.Getenv(PasswordVariable) != "" {
			t.Error("a program that yard starts would inherit the password")
		}
	}
}
