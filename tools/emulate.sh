#!/bin/sh
# Runs the given packages' tests on processors that this machine is not: 386, arm64,
# an x86-64 with AVX2 but no AVX-512, and one with neither. It installs qemu if it can.
set -eu

if [ "$(go env GOHOSTOS)" != linux ]; then
	echo "skipping the emulated tests: qemu's user mode needs Linux"
	exit 0
fi

if ! command -v qemu-aarch64 >/dev/null || ! command -v qemu-x86_64 >/dev/null; then
	"$(dirname "$0")/install.sh" qemu-user
fi

# An x86-64 kernel runs 32-bit programs itself, and so has time for the long tests too.
for386="-short -exec qemu-i386"
[ "$(go env GOHOSTARCH)" != amd64 ] || for386=

# A machine that has AVX2 but no AVX-512 runs that case in its ordinary tests.
is_avx2_only() { grep -qw avx2 /proc/cpuinfo && ! grep -qw avx512f /proc/cpuinfo; }

set -x
GOARCH=386 go test $for386 "$@"
GOARCH=arm64 go test -short -exec qemu-aarch64 "$@"
is_avx2_only || GOARCH=amd64 go test -short -exec 'qemu-x86_64 -cpu max,-avx512f' ./internal/wire/simd ./codec
GOARCH=amd64 go test -short -exec 'qemu-x86_64 -cpu Nehalem' ./internal/wire/simd
