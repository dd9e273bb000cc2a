package main

import (
	"bytes"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/tinylib/msgp/msgp"
	"github.com/valyala/fastjson"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/lab"
)

func transcoding(folder string) {
	fmt.Print("\nJSON to a binary format: times as fast as a fastjson walk into msgp's append functions (and yard's MB/s).\n\n")
	fmt.Print("| File | CBOR | MessagePack |\n|---|--:|--:|\n")
	names, err := filepath.Glob(filepath.Join(folder, "corpus/*json"))
	check(err)
	var logs [2]float64
	for _, name := range names {
		text, err := os.ReadFile(name)
		check(err)
		messages := [][]byte{text}
		if strings.HasSuffix(name, ".ndjson") {
			messages = bytes.Split(bytes.TrimSpace(text), []byte("\n"))
		}
		fmt.Print("| ", filepath.Base(name))
		for i, write := range []func(dom.Value, []byte) ([]byte, error){dom.Value.AppendCBOR, dom.Value.AppendMsgPack} {
			yard, peer := withDOM(write), withFastjson()
			for _, m := range messages {
				sameValues(name, yard, peer, m, i == 0)
			}
			timing, speedup := race([]lab.Contender{over(messages, len(text), yard), over(messages, len(text), peer)})
			logs[i] += math.Log(speedup)
			fmt.Printf(" | %.1fx (%.0f)", speedup, timing.MBPerSecond)
		}
		fmt.Println(" |")
	}
	n := float64(len(names))
	fmt.Printf("| **Geometric mean** | **%.2fx** | **%.2fx** |\n", math.Exp(logs[0]/n), math.Exp(logs[1]/n))
}

type converter func(dst, text []byte) ([]byte, error)

func over(messages [][]byte, size int, convert converter) lab.Contender {
	var out []byte
	return lab.Contender{Ops: len(messages), Bytes: size, Run: func() (err error) {
		for i := 0; i < len(messages) && err == nil; i++ {
			out, err = convert(out[:0], messages[i])
		}
		return err
	}}
}

func sameValues(name string, yard, peer converter, text []byte, isCBOR bool) {
	ours, err := yard(nil, text)
	check(err)
	theirs, err := peer(nil, text)
	check(err)
	parse := dom.ParseMsgPack
	if isCBOR {
		parse = dom.ParseCBOR
	}
	got, err := parse(nil, ours)
	check(err)
	want, err := dom.ParseMsgPack(nil, theirs)
	check(err)
	if got.String() != want.String() {
		log.Fatalf("%s: yard and fastjson disagree", name)
	}
}

func withDOM(write func(dom.Value, []byte) ([]byte, error)) converter {
	a := arena.New()
	return func(dst, text []byte) ([]byte, error) {
		a.Reset()
		v, err := dom.ParseJSON(a, text)
		if err != nil {
			return nil, err
		}
		return write(v, dst)
	}
}

func withFastjson() converter {
	var parser fastjson.Parser
	return func(dst, text []byte) ([]byte, error) {
		v, err := parser.ParseBytes(text)
		if err != nil {
			return nil, err
		}
		return walk(dst, v), nil
	}
}

func walk(dst []byte, v *fastjson.Value) []byte {
	switch v.Type() {
	case fastjson.TypeObject:
		dst = msgp.AppendMapHeader(dst, uint32(v.GetObject().Len()))
		v.GetObject().Visit(func(key []byte, member *fastjson.Value) { dst = walk(msgp.AppendStringFromBytes(dst, key), member) })
		return dst
	case fastjson.TypeArray:
		dst = msgp.AppendArrayHeader(dst, uint32(len(v.GetArray())))
		for _, element := range v.GetArray() {
			dst = walk(dst, element)
		}
		return dst
	case fastjson.TypeString:
		return msgp.AppendStringFromBytes(dst, v.GetStringBytes())
	case fastjson.TypeNumber:
		// Int64 would allocate an error for each fraction.
		var room [32]byte
		if bytes.ContainsAny(v.MarshalTo(room[:0]), ".eE") {
			return msgp.AppendFloat64(dst, v.GetFloat64())
		}
		return msgp.AppendInt64(dst, v.GetInt64())
	case fastjson.TypeNull:
		return msgp.AppendNil(dst)
	default:
		return msgp.AppendBool(dst, v.Type() == fastjson.TypeTrue)
	}
}
