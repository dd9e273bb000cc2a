#!/bin/sh
# Installs Debian packages that the tests need.
set -eu

if ! command -v apt-get >/dev/null; then
	echo "the tests need what Debian calls $*: install your system's packages for that" >&2
	exit 1
fi
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
echo "installing $* for the tests"
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
