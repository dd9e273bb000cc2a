package pipeline

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// A Mechanism is one of SASL's ways to log in.
type Mechanism string

// The mechanisms.
const (
	Plain       Mechanism = "plain"
	ScramSHA256 Mechanism = "scram-sha-256"
	ScramSHA512 Mechanism = "scram-sha-512"
)

// Security is what a Kafka cluster asks of its clients. The zero value means plain text and no login.
// It holds secrets, so it must reach a measuring program only through that program's standard input.
type Security struct {
	TLS bool
	// These are in PEM, and nil if they are not given. Without a CA, the system's authorities are trusted.
	CA, Certificate, Key []byte

	Mechanism Mechanism
	User      string
	Password  []byte // JSON would change a string that is not UTF-8.
}

// ClientOptions returns the options that make franz-go connect in this way.
func (s Security) ClientOptions() ([]kgo.Opt, error) {
	var options []kgo.Opt
	if s.TLS {
		config, err := s.tlsConfig()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config)) // franz-go checks each broker's certificate against its host.
	}
	password := string(s.Password)
	switch s.Mechanism {
	case Plain:
		options = append(options, kgo.SASL(plain.Auth{User: s.User, Pass: password}.AsMechanism()))
	case ScramSHA256:
		options = append(options, kgo.SASL(scram.Auth{User: s.User, Pass: password}.AsSha256Mechanism()))
	case ScramSHA512:
		options = append(options, kgo.SASL(scram.Auth{User: s.User, Pass: password}.AsSha512Mechanism()))
	}
	return options, nil
}

func (s Security) tlsConfig() (*tls.Config, error) {
	config := new(tls.Config)
	if s.CA != nil {
		config.RootCAs = x509.NewCertPool()
		found := config.RootCAs.AppendCertsFromPEM(s.CA)
		if !found {
			return nil, errors.New("--tls-ca: the file has no certificate in PEM form")
		}
	}
	if s.Certificate != nil {
		pair, err := tls.X509KeyPair(s.Certificate, s.Key)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key must be a certificate and its key, in PEM form and not encrypted: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
