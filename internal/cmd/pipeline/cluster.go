package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/internal/worker/pipeline"
)

// A cluster is the user's Kafka, or else one embedded in this process.
type cluster struct {
	brokers  []string
	security pipeline.Security
	admin    *kadm.Client
	embedded *kfake.Cluster
}

const adminTimeout = 15 * time.Second

func openCluster(ctx context.Context, brokers []string, security pipeline.Security) (*cluster, error) {
	options, err := security.ClientOptions()
	if err != nil {
		return nil, err
	}
	c := &cluster{brokers: brokers, security: security}
	if len(brokers) == 0 {
		if c.embedded, err = kfake.NewCluster(kfake.NumBrokers(1)); err != nil {
			return nil, fmt.Errorf("starting the embedded Kafka: %w", err)
		}
		c.brokers = c.embedded.ListenAddrs()
	}
	options = append(options, kgo.SeedBrokers(c.brokers...), kgo.MetadataMinAge(100*time.Millisecond))
	client, err := kgo.NewClient(options...)
	if err == nil {
		c.admin = kadm.NewClient(client)
		limited, cancel := context.WithTimeout(ctx, adminTimeout)
		defer cancel()
		err = client.Ping(limited)
	}
	if err != nil {
		c.close()
		return nil, cmp.Or(ctx.Err(), c.explain(err))
	}
	return c, nil
}

// explain says what to change after a failure to connect.
func (c *cluster) explain(err error) error {
	var (
		untrusted *tls.CertificateVerificationError
		notTLS    tls.RecordHeaderError
		network   *net.OpError
		dropped   *kgo.ErrFirstReadEOF
	)
	isAlert := errors.As(err, &network) && network.Op == "remote error" // This is how crypto/tls marks the peer's refusal.
	isDropped := errors.As(err, &dropped) || errors.As(err, &notTLS) || errors.Is(err, kerr.IllegalSaslState)
	isPadded := len(bytes.TrimSpace(c.security.Password)) < len(c.security.Password)
	brokers := strings.Join(c.brokers, ", ")
	var remedy string
	switch {
	case errors.As(err, &untrusted):
		remedy = "give --tls-ca the authority that signed the broker's certificate, and --brokers a host that it names"
	case isAlert:
		remedy = "the broker may want a client certificate that it trusts, in --tls-cert and --tls-key"
	case errors.Is(err, kerr.SaslAuthenticationFailed) && isPadded:
		remedy = "check --sasl, --sasl-user and the password, which starts or ends with white space"
	case errors.Is(err, kerr.SaslAuthenticationFailed):
		remedy = "check --sasl, --sasl-user and the password"
	case errors.Is(err, kerr.UnsupportedSaslMechanism):
		remedy = "give --sasl a mechanism that the broker has"
	case isDropped:
		remedy = "check that the --tls and --sasl flags match the broker's listener"
	case c.security.TLS || c.security.Mechanism != "":
		remedy = "check --brokers, and the --tls and --sasl flags"
	default:
		return fmt.Errorf("no Kafka answers at %s: %w: check --brokers and whether it needs --tls or --sasl, or leave it out for an embedded one", brokers, err)
	}
	return fmt.Errorf("cannot connect to Kafka at %s: %w: %s", brokers, err, remedy)
}

func (c *cluster) close() {
	if c.admin != nil {
		c.admin.Close()
	}
	if c.embedded != nil {
		c.embedded.Close()
	}
}

// newName returns one for a topic and its group that nothing else has.
func (*cluster) newName() string { return "yard-pipeline-" + strings.ToLower(rand.Text()[:12]) }

// create makes a topic with one partition, which keeps the messages in order.
func (c *cluster) create(ctx context.Context, topic string) error {
	// An interrupt must not come between making the topic and knowing that it is there to remove.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), adminTimeout)
	defer cancel()
	const usualReplication = -1
	if _, err := c.admin.CreateTopic(ctx, 1, usualReplication, nil, topic); err != nil {
		return fmt.Errorf("making the topic %s: %w", topic, err)
	}
	return nil
}

// trim frees what the embedded broker holds in memory.
func (c *cluster) trim(ctx context.Context, topic string) error {
	if c.embedded == nil {
		return nil
	}
	const everything = -1
	var upTo kadm.Offsets
	upTo.Add(kadm.Offset{Topic: topic, At: everything})
	_, err := c.admin.DeleteRecords(ctx, upTo)
	return err
}

// remove runs after an interrupt too.
func (c *cluster) remove(topic string) error {
	ctx, cancel := context.WithTimeout(context.Background(), adminTimeout)
	defer cancel()
	_, _ = c.admin.DeleteGroup(ctx, topic) // A group whose member was killed stays until the broker expires it.
	if _, err := c.admin.DeleteTopic(ctx, topic); err != nil && !errors.Is(err, kerr.UnknownTopicOrPartition) {
		return fmt.Errorf("the topic %s is left, so remove it yourself: %w", topic, err)
	}
	return nil
}
