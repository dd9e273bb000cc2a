package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A cluster is the user's Kafka, or else one embedded in this process.
type cluster struct {
	brokers  []string
	admin    *kadm.Client
	embedded *kfake.Cluster
}

const adminTimeout = 15 * time.Second

func openCluster(ctx context.Context, brokers []string) (_ *cluster, err error) {
	c := &cluster{brokers: brokers}
	if len(brokers) == 0 {
		if c.embedded, err = kfake.NewCluster(kfake.NumBrokers(1)); err != nil {
			return nil, fmt.Errorf("starting the embedded Kafka: %w", err)
		}
		c.brokers = c.embedded.ListenAddrs()
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(c.brokers...), kgo.MetadataMinAge(100*time.Millisecond))
	if err == nil {
		c.admin = kadm.NewClient(client)
		limited, cancel := context.WithTimeout(ctx, adminTimeout)
		defer cancel()
		err = client.Ping(limited)
	}
	if err != nil {
		c.close()
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("no Kafka answers at %s: %w: check --brokers, or leave it out for an embedded one", strings.Join(c.brokers, ", "), err))
	}
	return c, nil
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
