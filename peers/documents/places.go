package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bytedance/sonic"
	"github.com/tidwall/gjson"
	"github.com/valyala/fastjson"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// A place is a set of paths, of keys only, that is read from every message. Each set is wholly there or wholly missing.
type place struct {
	name  string
	paths []string
	found bool
}

var (
	logPlaces = []place{
		{"first", []string{"time", "level", "msg"}, true},
		{"last", []string{"http.status", "duration_ms", "trace_id"}, true},
		{"missing", []string{"error", "http.referer", "user.id"}, false},
	}
	webhookPlaces = []place{
		{"first", []string{"action"}, true},
		{"spread", []string{"action", "repository.full_name", "sender.login"}, true},
		{"missing", []string{"error", "sender.company", "hook.secret"}, false},
	}
)

func logLines() (lines [][]byte) {
	for i := range 1000 {
		lines = append(lines, fmt.Appendf(nil, `{"time":"2025-03-01T10:%02d:%02d.%dZ","level":%q,"msg":"request done%s","service":"orders",`+
			`"http":{"method":"GET","path":"/orders/%d","status":%d},"duration_ms":%s,"trace_id":"%032x"}`,
			i/60, i%60, i*7919%1000, []string{"info", "debug", "warning"}[i*i%7%3], strings.Repeat(" again", i*i%11%4),
			i*i*31, 200+i%3*102, strconv.FormatFloat(float64(i*37%5000)/8, 'f', -1, 64), i*0x9E3779B97F4A7))
	}
	return lines
}

// acrossPlaces reads the same paths from each of many small messages, as a gateway does.
func acrossPlaces(ctx context.Context, files []file, length time.Duration) error {
	fmt.Printf("Fixed paths by a dom.Picker with the %s kernel: times as fast as the peer (and yard's ns for each message).\n\n", simd.Active())
	printHeader("Messages", "Paths", pickGoals[0].title, pickGoals[1].title)
	var webhooks [][]byte
	for _, f := range files {
		for _, m := range f.messages {
			if root, err := dom.ParseJSON(nil, m); err == nil && root.Has("action") && root.Has("repository.full_name") && root.Has("sender.login") {
				webhooks = append(webhooks, m)
			}
		}
	}
	err := printPlaces(ctx, "Generated log lines", logLines(), logPlaces, length)
	if err != nil || webhooks == nil {
		return err
	}
	return printPlaces(ctx, "GitHub webhooks", webhooks, webhookPlaces, length)
}

func printPlaces(ctx context.Context, title string, messages [][]byte, places []place, length time.Duration) error {
	for _, p := range places {
		row := []string{title, p.name}
		for _, trusted := range []bool{true, false} {
			contenders, err := p.contenders(messages, trusted)
			if err != nil {
				return err
			}
			results, err := race(ctx, contenders, length/2)
			if err != nil {
				return err
			}
			yard := results[0].Timing
			speedup := min(yard.SpeedupOver(results[1].Timing).Median, yard.SpeedupOver(results[2].Timing).Median)
			row = append(row, fmt.Sprintf("%.1fx (%.0f)", speedup, yard.NsPerOp))
		}
		printRow(row...)
	}
	return nil
}

// contenders returns the Picker and then its two peers.
func (p place) contenders(messages [][]byte, trusted bool) ([]lab.Contender, error) {
	picker, err := dom.NewPicker(dom.PickOptions{Trusted: trusted}, p.paths...)
	var (
		a      = arena.New()
		values []dom.Value
		parser fastjson.Parser
		texts  []string
		keys   = make([][]string, len(p.paths))
		mixed  = make([][]any, len(p.paths))
	)
	for _, m := range messages {
		texts = append(texts, mem.String(m)) // All contenders read the same memory.
	}
	for i, path := range p.paths {
		keys[i] = strings.Split(path, ".")
		for _, key := range keys[i] {
			mixed[i] = append(mixed[i], key)
		}
	}
	// A contender opens each message, and then says whether it has each path.
	contender := func(name string, open func(message int) bool, has func(message, path int) bool) lab.Contender {
		return lab.Contender{Codec: name, Ops: len(messages), Run: func() error {
			for m := range messages {
				right := open(m)
				for path := range p.paths {
					right = right && has(m, path) == p.found
				}
				if !right {
					return errors.New("wrong answer")
				}
			}
			return nil
		}}
	}
	pick := func(m int) bool {
		var err error
		a.Reset()
		values, err = picker.Pick(a, messages[m], values[:0])
		return err == nil
	}
	yard := contender("yard", pick, func(_, path int) bool { return values[path].Exists() })
	inGjson := func(m, path int) bool { return gjson.Get(texts[m], p.paths[path]).Exists() }
	if trusted {
		unchecked := func(int) bool { return true }
		inSonic := func(m, path int) bool {
			_, err := sonic.GetFromString(texts[m], mixed[path]...)
			return err == nil
		}
		return []lab.Contender{yard, contender("gjson", unchecked, inGjson), contender("sonic", unchecked, inSonic)}, err
	}
	var root *fastjson.Value
	parse := func(m int) bool {
		var err error
		root, err = parser.Parse(texts[m])
		return err == nil
	}
	return []lab.Contender{
		yard,
		contender("gjson", func(m int) bool { return gjson.Valid(texts[m]) }, inGjson),
		contender("fastjson", parse, func(_, path int) bool { return root.Exists(keys[path]...) }),
	}, err
}
