package kafka

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
	// secureAddress asks for TLS, for the certificate of identity, and for a login as user.
	secureAddress string
	identity      identity
	isReal        bool
	start         func() (stop func())
	stop          func()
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

func freePorts(t testing.TB) (ports [3]int) {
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
	jars := os.Getenv("YARD_KAFKA")
	b := &broker{
		address:       fmt.Sprint("127.0.0.1:", ports[0]),
		secureAddress: fmt.Sprint("127.0.0.1:", ports[2]),
		identity:      newIdentity(t),
		isReal:        jars != "",
	}
	if !b.isReal {
		b.start = func() func() {
			cluster, err := kfake.NewCluster(kfake.Ports(ports[0]), kfake.DataDir(folder), kfake.GroupMinSessionTimeout(time.Second))
			check(t, err)
			return cluster.Close
		}
		// kfake has one kind of listener, so the secure address is another cluster's.
		secure, err := kfake.NewCluster(kfake.Ports(ports[2]), kfake.GroupMinSessionTimeout(time.Second), kfake.TLS(b.identity.config), kfake.EnableSASL(),
			kfake.Superuser("PLAIN", user, password), kfake.Superuser("SCRAM-SHA-256", user, password), kfake.Superuser("SCRAM-SHA-512", user, password))
		check(t, err)
		t.Cleanup(secure.Close)
	} else {
		keystore := filepath.Join(folder, "keystore.pem")
		check(t, os.WriteFile(keystore, slices.Concat(b.identity.keyPEM, b.identity.certificatePEM), 0o600))
		settings := filepath.Join(folder, "server.properties")
		check(t, os.WriteFile(settings, fmt.Appendf(nil, `process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://%s,CONTROLLER://127.0.0.1:%d,SECURE://%[4]s
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_SSL
controller.listener.names=CONTROLLER
controller.quorum.voters=1@127.0.0.1:%[2]d
log.dirs=%[3]s/data
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
broker.session.timeout.ms=3000
broker.heartbeat.interval.ms=500
auto.create.topics.enable=false
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
ssl.keystore.type=PEM
ssl.keystore.location=%[5]s
ssl.truststore.type=PEM
ssl.truststore.location=%[6]s
listener.name.secure.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.secure.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%[7]s="%[8]s";
listener.name.secure.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.secure.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
`, b.address, ports[1], filepath.ToSlash(folder), b.secureAddress,
			filepath.ToSlash(keystore), filepath.ToSlash(b.identity.certificateFile), user, password), 0o600))
		java := func(args ...string) *exec.Cmd {
			return exec.Command("java", append([]string{"-Xmx512m", "-XX:TieredStopAtLevel=1", "-cp", filepath.Join(jars, "*")}, args...)...)
		}
		account := fmt.Sprintf("=[name=%s,password=%s]", user, password)
		format := java("kafka.tools.StorageTool", "format", "-t", "AAAAAAAAAAAAAAAAAAAAAg", "-c", settings,
			"--add-scram", "SCRAM-SHA-256"+account, "--add-scram", "SCRAM-SHA-512"+account)
		if out, err := format.CombinedOutput(); err != nil {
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
	return newClient(t, append(options, kgo.SeedBrokers(b.address))...)
}

// newFake starts kfake, for a test that makes the broker misbehave.
func newFake(t *testing.T, topics ...string) (*kfake.Cluster, Options) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, topics...), kfake.GroupMinSessionTimeout(time.Second))
	check(t, err)
	t.Cleanup(cluster.Close)
	return cluster, optionsFor(cluster.ListenAddrs()[0])
}

func newClient(t testing.TB, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(options...)
	check(t, err)
	t.Cleanup(client.Close)
	return client
}

// topic makes one, once the broker is up.
func (b *broker) topic(t testing.TB, name string, partitions int32, maxBytes string) string {
	return createTopic(t, b.client(t), name, partitions, maxBytes)
}

func createTopic(t testing.TB, client *kgo.Client, name string, partitions int32, maxBytes string) string {
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{
		Topic: name, NumPartitions: partitions, ReplicationFactor: 1,
		Configs: []kmsg.CreateTopicsRequestTopicConfig{{Name: "max.message.bytes", Value: &maxBytes}},
	}}
	for ctx := patient(t); ; time.Sleep(100 * time.Millisecond) {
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
