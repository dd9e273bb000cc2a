// Package given has what the manual's Go fragments use without declaring it. They can also
// name any of yard's public packages, and those that are imported here.
package given

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"log"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/reflect/protoreflect"
)

type Order struct{ UserID string }

type Payment struct{}

var (
	ctx context.Context
	err error
	t   *testing.T

	data, out, buffer []byte
	key               string

	order, reply Order
	orders       []Order
	allOrders    iter.Seq2[Order, error]
	payment      Payment
	item         any

	a       *arena.Arena
	myCodec codec.Codec
	s       *rollout.Switch
	shared  transport.Options

	w          http.ResponseWriter
	r, request *http.Request

	bill   func(context.Context, *Order) error
	handle func(Payment)
	page   func(rollout.Rollback)
	userOf func(*http.Request) string
)
