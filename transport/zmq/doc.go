// Package zmq carries typed messages over ZeroMQ: PUSH/PULL, REQ/REP and PUB/SUB.
//
// It needs libzmq 4.2 or later (Debian's libzmq3-dev, Homebrew's zeromq), cgo, and
// the build tag zmq. Without the tag it is empty.
//
//	in, err := zmq.NewReceiver[Order](zmq.Options{Options: options, Bind: []string{"tcp://*:5555"}})
//	defer in.Close(ctx)
//	err = in.Receive(ctx, &order)
//
// Every type is safe for concurrent use, and runs one call at a time. A call that is
// waiting notices the end of its context, or Close, within 20 ms.
package zmq
