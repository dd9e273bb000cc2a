package kafka

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/marshalyard/yard/internal/testkit"
)

const user = "alice"

// password is made at run time, because yard embeds this file, and a test searches yard's files for it.
var password = rand.Text()

// An identity is a certificate for 127.0.0.1 that is its own authority. The broker and its clients share it.
type identity struct {
	certificateFile, keyFile string
	certificatePEM, keyPEM   []byte
	config                   *tls.Config
}

func newIdentity(t testing.TB) identity {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: user},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(24 * time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	folder := t.TempDir()
	id := identity{
		certificateFile: filepath.Join(folder, "certificate.pem"),
		keyFile:         filepath.Join(folder, "key.pem"),
		certificatePEM:  pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		keyPEM:          pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
	}
	check(t, os.WriteFile(id.certificateFile, id.certificatePEM, 0o600))
	check(t, os.WriteFile(id.keyFile, id.keyPEM, 0o600))
	pair, err := tls.X509KeyPair(id.certificatePEM, id.keyPEM)
	check(t, err)
	trusted := x509.NewCertPool()
	trusted.AddCert(pair.Leaf)
	id.config = &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert}
	return id
}

func (b *broker) secureOptions(mechanisms ...sasl.Mechanism) Options {
	options := optionsFor(b.secureAddress)
	options.Client = append(options.Client, kgo.DialTLSConfig(b.identity.config), kgo.SASL(mechanisms...))
	return options
}

func overTLSWithSASL(t *testing.T, b *broker) {
	b.topic(t, "ready", 1, megabyte) // This waits for the broker to start.
	for _, mechanism := range []sasl.Mechanism{
		plain.Auth{User: user, Pass: password}.AsMechanism(),
		scram.Auth{User: user, Pass: password}.AsSha256Mechanism(),
		scram.Auth{User: user, Pass: password}.AsSha512Mechanism(),
	} {
		options, sent := b.secureOptions(mechanism), mechanism.Name()
		topic := createTopic(t, newClient(t, options.Client...), sent, 1, megabyte)
		check(t, producer[string](t, topic, options).Send(patient(t), "", &sent))
		consume(t, groupFor(topic), options, func(got *string, _ *kgo.Record) bool {
			if *got != sent {
				t.Errorf("sent %q, got %q", sent, *got)
			}
			return true
		})
	}
}

func refusedLogin(t *testing.T, b *broker) {
	b.topic(t, "up", 1, megabyte) // This waits for the broker to start.
	if err := firstComplaint(t, "up", b.secureOptions()); !strings.Contains(err.Error(), "SASL") {
		t.Errorf("with no login: %v", err)
	}
	wrong := b.secureOptions(plain.Auth{User: user, Pass: "not-" + password}.AsMechanism())
	err := firstComplaint(t, "up", wrong)
	saysWhy := errors.Is(err, kerr.SaslAuthenticationFailed) || !b.isReal // kfake only drops the connection.
	if !saysWhy || errors.Is(err, context.DeadlineExceeded) || strings.Contains(err.Error(), password) {
		t.Errorf("with a wrong password: %v", err)
	}
}

// pipelineCommand tests `yard pipeline` from this package so that it needs no broker of its own.
func pipelineCommand(t *testing.T, b *broker) {
	if !b.isReal {
		t.Skip("YARD_KAFKA is not set; `make test-transports` sets it")
	}
	b.topic(t, "theirs", 1, megabyte) // This waits for the broker to start.
	yard, written := filepath.Join(t.TempDir(), "yard.exe"), t.TempDir()
	if out, err := exec.Command("go", "build", "-o", yard, "../..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	passwordFile := filepath.Join(t.TempDir(), "password")
	check(t, os.WriteFile(passwordFile, []byte(password+"\n"), 0o600))
	keyLine := bytes.Split(b.identity.keyPEM, []byte("\n"))[2]
	hasSecret := func(text []byte) bool {
		inBase64 := base64.StdEncoding.AppendEncode(nil, []byte(password))
		return bytes.Contains(text, []byte(password)) || bytes.Contains(text, inBase64) || bytes.Contains(text, keyLine)
	}
	run := func(environmentPassword string, flags ...[]string) (stdout []byte, stderr string, err error) {
		args := []string{"pipeline", "--transport=kafka", "--brokers", b.secureAddress, "--json", "--out", filepath.Join(written, "out")}
		args = append(args, "--workload=user", "--codecs=yard/json", "--count=20")
		command := exec.CommandContext(t.Context(), yard, append(args, slices.Concat(flags...)...)...)
		command.Env = append(os.Environ(), "YARD_SASL_PASSWORD="+environmentPassword, "YARD_CACHE="+filepath.Join(written, "cache"))
		var complaints bytes.Buffer
		command.Stderr = &complaints
		stdout, err = command.Output()
		if hasSecret(stdout) || hasSecret(complaints.Bytes()) {
			t.Errorf("%v: the output has a secret", flags)
		}
		return stdout, complaints.String(), err
	}
	authority := []string{"--tls-ca", b.identity.certificateFile}
	certificate := []string{"--tls-cert", b.identity.certificateFile, "--tls-key", b.identity.keyFile}
	login := func(mechanism string) []string { return []string{"--sasl", mechanism, "--sasl-user", user} }

	for mechanism, source := range map[string]struct {
		environment string
		flags       []string
	}{
		"plain":         {environment: password},
		"scram-sha-512": {environment: "the file wins", flags: []string{"--sasl-password-file", passwordFile}},
	} {
		stdout, stderr, err := run(source.environment, authority, certificate, login(mechanism), source.flags)
		var report struct{ Results []struct{ Received int } }
		err = errors.Join(err, json.Unmarshal(stdout, &report))
		if err != nil || len(report.Results) != 3 || report.Results[1].Received != 20 {
			t.Errorf("%s: %v\n%s%s", mechanism, err, stdout, stderr)
		}
	}

	for _, c := range []struct {
		password string
		flags    [][]string
		want     string
	}{
		{password, [][]string{certificate, login("plain")}, "give --tls-ca"},
		{password, [][]string{authority, login("plain")}, "--tls"},
		{password, [][]string{authority, certificate}, "--sasl"},
		{password, nil, "--tls"},
		{"not-" + password, [][]string{authority, certificate, login("scram-sha-256")}, "SCRAM-SHA-256: check --sasl"},
	} {
		_, stderr, err := run(c.password, c.flags...)
		if err == nil || !strings.Contains(stderr, c.want) {
			t.Errorf("%v: %v, and no %q in %s", c.flags, err, c.want, stderr)
		}
	}

	check(t, filepath.WalkDir(written, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && hasSecret(testkit.ReadFile(t, path)) {
			t.Errorf("%s has a secret", path)
		}
		return err
	}))
}
