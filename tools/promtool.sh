#!/bin/sh
# Puts promtool at the given path. It unpacks Debian's package instead of installing
# it, which would also start a server.
set -eu

mkdir -p "$(dirname "$1")"
if found=$(command -v promtool); then
	ln -sf "$found" "$1"
	exit 0
fi
if ! command -v apt-get >/dev/null; then
	echo "the tests need promtool: install your system's prometheus package" >&2
	exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
fetch() { (cd "$work" && apt-get download -qq prometheus); }
fetch || { $sudo apt-get update -qq && fetch; }
dpkg-deb -x "$work"/prometheus_*.deb "$work"
mv "$work/usr/bin/promtool" "$1"
