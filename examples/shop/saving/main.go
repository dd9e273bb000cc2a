//go:build unix

// Command saving measures how much CPU the shop saves by adopting yard, and prints that beside what yard bench predicted.
//
// Each round starts the shop twice, once with -adopt, sends both the same requests, and takes each process's CPU time.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/marshalyard/yard/examples/shop/traffic"
)

var (
	program    = flag.String("shop", "bin/shop", "the shop's `program`")
	reportFile = flag.String("report", "report/report.json", "the `file` with the prediction, from yard bench")
	requests   = flag.Int64("requests", 30_000, "the requests for each run of the shop")
	rounds     = flag.Int("rounds", 9, "the number of rounds")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if *rounds < 1 || *requests < 1 {
		return errors.New("-rounds and -requests must be at least 1")
	}
	predicted, err := prediction(*reportFile)
	if err != nil {
		return err
	}
	var savings []float64
	for round := range *rounds {
		// The order alternates, so that a machine that is speeding up or slowing down favours neither side.
		cpu := map[bool]time.Duration{}
		for _, adopt := range []bool{round%2 == 1, round%2 == 0} {
			if cpu[adopt], err = cpuTime(adopt); err != nil {
				return err
			}
		}
		saving := 100 * (1 - cpu[true].Seconds()/cpu[false].Seconds())
		savings = append(savings, saving)
		fmt.Printf("round %d: %.2fs of CPU before, %.2fs after, %.1f%% saved\n", round+1, cpu[false].Seconds(), cpu[true].Seconds(), saving)
	}
	slices.Sort(savings)
	median := (savings[(len(savings)-1)/2] + savings[len(savings)/2]) / 2
	fmt.Printf("measured:  %.1f%% (the median; the rounds range from %.1f%% to %.1f%%)\n", median, savings[0], savings[len(savings)-1])
	if predicted == 0 {
		fmt.Println("predicted: nothing, since the report does not recommend yard/json or has no CPU share. Try --codecs yard/json.")
		return nil
	}
	fmt.Printf("predicted: %.1f%% (%.2f times the measured saving)\n", predicted, predicted/median)
	return nil
}

// prediction returns the percentage of the service's CPU that a report expects yard/json to save, or 0 if it does not say.
func prediction(file string) (float64, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return 0, err
	}
	var report struct {
		Recommendation struct {
			Advice []struct {
				Codec  string  `json:"codec"`
				Saving float64 `json:"service_saving"`
			} `json:"advice"`
		} `json:"recommendation"`
	}
	if err := json.Unmarshal(data, &report); err != nil {
		return 0, fmt.Errorf("%s is not a report of yard bench: %w", file, err)
	}
	for _, advice := range report.Recommendation.Advice {
		if advice.Codec == "yard/json" {
			return advice.Saving, nil
		}
	}
	return 0, nil
}

// cpuTime runs the shop for the requests, and returns its user and system time.
func cpuTime(adopt bool) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	shop := exec.CommandContext(ctx, *program, "-listen=127.0.0.1:0", fmt.Sprint("-adopt=", adopt))
	shop.Stderr = os.Stderr
	output, err := shop.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := shop.Start(); err != nil {
		return 0, err
	}
	var address string
	if _, err = fmt.Fscanln(output, &address); err == nil {
		err = sendAll(ctx, address)
	}
	if err := errors.Join(err, shop.Process.Signal(syscall.SIGTERM), shop.Wait()); err != nil {
		return 0, fmt.Errorf("%s: %w", *program, err)
	}
	return shop.ProcessState.UserTime() + shop.ProcessState.SystemTime(), nil
}

func sendAll(ctx context.Context, address string) error {
	to, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	_, err = traffic.Send(ctx, to, *requests)
	return errors.Join(err, ctx.Err())
}
