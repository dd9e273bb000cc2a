//go:build zmq

package zmq

import (
	"context"
	"errors"

	"github.com/pebbe/zmq4"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/transport"
	"github.com/marshalyard/yard/transport/internal/envelope"
)

// errorType is the content type of a reply that holds an error's text.
const errorType = "text/x-yard-error"

// A RemoteError is the text of the error that a Server had with a request.
type RemoteError string

func (e RemoteError) Error() string { return "zmq: the server says: " + string(e) }

const longestError = 1000

func remoteError(text []byte) RemoteError {
	return RemoteError(display.Printable(string(text[:min(len(text), longestError)])))
}

// A Client is a REQ socket.
type Client[Request, Reply any] struct{ *socket }

// NewClient opens a client.
func NewClient[Request, Reply any](options Options) (*Client[Request, Reply], error) {
	s, err := open(zmq4.REQ, options, func(s *zmq4.Socket) error {
		// A new request may follow one that had no reply, whose late reply is then ignored.
		// No request waits in a queue for a server that is not there, to be run long after its caller gave up.
		return errors.Join(s.SetReqRelaxed(1), s.SetReqCorrelate(1), s.SetImmediate(true))
	})
	if err != nil {
		return nil, err
	}
	return &Client[Request, Reply]{s}, nil
}

// Call sends a request and waits for its reply. The key is for a switch's canary. Give ctx
// a deadline, since a server that dies never replies. The client can be used again after
// any error, and does not know whether the request was run.
func (c *Client[Request, Reply]) Call(ctx context.Context, key string, request *Request, reply *Reply) error {
	if err := c.acquire(ctx); err != nil {
		return err
	}
	defer c.release()
	if err := c.sendValue(ctx, "", key, request); err != nil {
		return err
	}
	zero(reply)
	frames, err := c.receive(ctx)
	if err != nil {
		return err
	}
	err = c.decode(frames, reply)
	if remote, ok := errors.AsType[RemoteError](err); ok {
		return remote
	}
	return err
}

// A Server is a REP socket.
type Server[Request, Reply any] struct{ *socket }

// NewServer opens a server.
func NewServer[Request, Reply any](options Options) (*Server[Request, Reply], error) {
	s, err := open(zmq4.REP, options, nil)
	if err != nil {
		return nil, err
	}
	return &Server[Request, Reply]{s}, nil
}

// Serve answers requests, one at a time, until ctx ends or the server is closed. The text
// of the handler's error goes to the client. So does that for an unusable request, which
// is also reported. A bare request gets a bare reply. Close ends the handler's context.
//
// If the handler panics or calls runtime.Goexit, that goes on up the caller's stack. The client
// gets an error without the panic's value, and Serve can be called again.
func (s *Server[Request, Reply]) Serve(ctx context.Context, handler func(context.Context, *Request) (*Reply, error)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := context.AfterFunc(s.life, cancel)
	defer stop()
	for {
		if err := s.serveOne(ctx, handler); errors.Is(err, ErrPossibleLoss) {
			s.options.Report(err)
		} else if err != nil {
			return err
		}
	}
}

func (s *Server[Request, Reply]) serveOne(ctx context.Context, handler func(context.Context, *Request) (*Reply, error)) error {
	if err := s.acquire(ctx); err != nil {
		return err
	}
	defer s.release()
	frames, err := s.receive(ctx)
	_, unusable := errors.AsType[*transport.MessageError](err)
	if err != nil && !unusable {
		return err
	}
	// A REP socket takes no other request until it has replied, so it must reply whatever happens.
	answered := false
	defer func() {
		if !answered {
			_ = s.send(ctx, s.errorFrames(errors.New("the handler did not return")))
		}
	}()
	frames = s.answer(ctx, frames, err, handler)
	answered = true
	return s.send(ctx, frames)
}

// answer returns the reply to what receive returned. That is the text of an error if any step fails.
func (s *Server[Request, Reply]) answer(ctx context.Context, frames [][]byte, err error, handler func(context.Context, *Request) (*Reply, error)) [][]byte {
	request, bare := new(Request), s.options.Bare
	if err == nil {
		bare = bare || !envelope.HasMagic(frames[0])
		err = s.decode(frames, request)
	}
	var reply *Reply
	if err != nil {
		s.options.Report(err)
	} else {
		reply, err = handler(ctx, request)
	}
	if err == nil {
		if reply == nil {
			reply = new(Reply)
		}
		frames, err = s.encode("", reply, bare)
		if err != nil {
			s.options.Report(err)
			err = errors.New("the reply could not be encoded") // The cause may quote the reply.
		}
	}
	if err != nil {
		return s.errorFrames(err)
	}
	return frames
}

// errorFrames returns a reply with err's text. Even a bare client gets an envelope, which it cannot take for a reply.
func (s *socket) errorFrames(err error) [][]byte {
	text := []byte(err.Error())
	frames, _ := s.framer.Frames(envelope.Payload{Data: text[:min(len(text), longestError)], ContentType: errorType}, 0)
	return frames
}
