package kafka

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A broker keeps its data and its port from one start to the next.
type broker struct {
	address string
	start   func() (stop func())
	stop    func()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func patient(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func freePorts(t testing.TB) (ports [2]int) {
	for i := range ports {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer l.Close() //nolint:errcheck // It was only held.
		ports[i] = l.Addr().(*net.TCPAddr).Port
	}
	return ports
}

// newBroker starts Apache Kafka if YARD_KAFKA names the folder of its jars, and otherwise kfake.
func newBroker(t testing.TB) *broker {
	ports, folder := freePorts(t), t.TempDir()
	b := &broker{address: fmt.Sprint("127.0.0.1:", ports[0])}
	b.start = func() func() {
		cluster, err := kfake.NewCluster(kfake.Ports(ports[0]), kfake.DataDir(folder), kfake.GroupMinSessionTimeout(time.Second))
		check(t, err)
		return cluster.Close
	}
	if jars := os.Getenv("YARD_KAFKA"); jars != "" {
		settings := filepath.Join(folder, "server.properties")
		check(t, os.WriteFile(settings, fmt.Appendf(nil, `process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://%s,CONTROLLER://127.0.0.1:%d
controller.listener.names=CONTROLLER
controller.quorum.voters=1@127.0.0.1:%[2]d
log.dirs=%s/data
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
broker.session.timeout.ms=3000
broker.heartbeat.interval.ms=500
`, b.address, ports[1], filepath.ToSlash(folder)), 0o644))
		java := func(args ...string) *exec.Cmd {
			return exec.Command("java", append([]string{"-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", filepath.Join(jars, "*")}, args...)...)
		}
		if out, err := java("kafka.tools.StorageTool", "format", "-t", "AAAAAAAAAAAAAAAAAAAAAg", "-c", settings).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		b.start = func() func() {
			server := java("kafka.Kafka", settings)
			check(t, server.Start())
			return func() { _, _ = server.Process.Kill(), server.Wait() } // with no chance to tidy up
		}
	}
	b.stop = b.start()
	t.Cleanup(func() { b.stop() })
	return b
}

func (b *broker) restart() {
	b.stop()
	b.stop = b.start()
}

func (b *broker) client(t testing.TB, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(b.address))...)
	check(t, err)
	t.Cleanup(client.Close)
	return client
}

// topic makes one, once the broker is up.
func (b *broker) topic(t testing.TB, name string, partitions int32, maxBytes string) string {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{
		Topic: name, NumPartitions: partitions, ReplicationFactor: 1,
		Configs: []kmsg.CreateTopicsRequestTopicConfig{{Name: "max.message.bytes", Value: &maxBytes}},
	}}
	for ctx, client := patient(t), b.client(t); ; time.Sleep(100 * time.Millisecond) {
		response, err := request.RequestWith(ctx, client)
		if err == nil {
			err = kerr.ErrorForCode(response.Topics[0].ErrorCode)
		}
		if err == nil || ctx.Err() != nil {
			check(t, err)
			return name
		}
	}
}
