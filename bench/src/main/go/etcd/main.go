// Runs three etcd members on loopback, loads them, and prints for each kind of work its name,
// its operations a second, and its 99th percentile in milliseconds.
//
//	etcd FOLDER BASE_PORT KEYS SECONDS
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/etcdmain"
	"go.uber.org/zap"
)

const (
	members = 3
	batch   = 100
	warmUp  = 3 * time.Second
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	if os.Args[1] == "member" {
		etcdmain.Main(os.Args[1:])
		return
	}
	port, keys := must(strconv.Atoi(os.Args[2])), must(strconv.Atoi(os.Args[3]))
	span := time.Duration(must(strconv.Atoi(os.Args[4]))) * time.Second
	url := func(offset int) string { return fmt.Sprintf("http://127.0.0.1:%d", port+offset) }
	var peers, endpoints []string
	for i := range members {
		peers = append(peers, fmt.Sprintf("m%d=%s", i, url(2*i)))
		endpoints = append(endpoints, url(2*i+1))
	}
	for i := range members {
		name := fmt.Sprintf("m%d", i)
		member := exec.Command(must(os.Executable()), "member", "--name", name,
			"--data-dir", filepath.Join(os.Args[1], name), "--log-level", "error",
			"--listen-peer-urls", url(2*i), "--initial-advertise-peer-urls", url(2*i),
			"--listen-client-urls", endpoints[i], "--advertise-client-urls", endpoints[i],
			"--initial-cluster", strings.Join(peers, ","))
		must(0, member.Start())
		defer member.Wait()
		defer member.Process.Kill()
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*span+5*time.Minute)
	defer cancel()
	client := leader(ctx, endpoints)

	bytes := make([]byte, 32)
	rand.Read(bytes)
	value := string(bytes)
	key := func(i int) string { return fmt.Sprintf("bench/%d", i%keys) }
	putBatch := func(first int) error {
		puts := make([]clientv3.Op, batch)
		for i := range puts {
			puts[i] = clientv3.OpPut(key(first+i), value)
		}
		_, err := client.Txn(ctx).Then(puts...).Commit()
		return err
	}
	for i := 0; i < keys; i += batch {
		must(0, putBatch(i))
	}
	measure("puts", 1000, span, func() error {
		_, err := client.Put(ctx, key(mathrand.IntN(keys)), value)
		return err
	})
	measure("gets", 256, span, func() error {
		_, err := client.Get(ctx, key(mathrand.IntN(keys)))
		return err
	})
}

// Asking the leader spares etcd a hop.
func leader(ctx context.Context, endpoints []string) *clientv3.Client {
	for {
		for _, endpoint := range endpoints {
			client := must(clientv3.New(clientv3.Config{Endpoints: []string{endpoint}, Logger: zap.NewNop()}))
			if status := must(client.Status(ctx, endpoint)); status.Leader == status.Header.MemberId {
				return client
			}
			client.Close()
		}
	}
}

func measure(name string, callers int, span time.Duration, call func() error) {
	from := time.Now().Add(warmUp)
	to := from.Add(span)
	waits := make([][]time.Duration, callers)
	failures := make([]error, callers)
	var running sync.WaitGroup
	for i := range callers {
		running.Go(func() {
			for began := time.Now(); began.Before(to) && failures[i] == nil; began = time.Now() {
				failures[i] = call()
				if ended := time.Now(); ended.After(from) && ended.Before(to) {
					waits[i] = append(waits[i], ended.Sub(began))
				}
			}
		})
	}
	running.Wait()
	for _, failure := range failures {
		must(0, failure)
	}
	all := slices.Concat(waits...)
	slices.Sort(all)
	fmt.Printf("%s %.0f %d\n", name, float64(len(all))/span.Seconds(), all[len(all)*99/100].Milliseconds())
}
