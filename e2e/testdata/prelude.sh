# The manual's commands run after this. It holds every way in which they differ from a user's.
set -o pipefail

# PATH has only a few harmless programs. These need a compiler.
real() { PATH=$FULL_PATH command "$@"; }

# Measurements are cut short. A flag's last value is the one that counts.
yard() {
	local more=()
	case $1 in
	bench) more=(--time 1ms) ;;
	pipeline) more=(--count 50 --rate 1000) ;;
	soak) more=(--time 1s) ;;
	esac
	if [[ $# == 3 && $2 == --cpu-profile ]]; then
		more=() # A profile alone measures nothing.
	fi
	if [[ ${#more[@]} != 0 && "$* " != *" --codecs"[\ =]* && "$*" != *" --mode document"* ]]; then
		more+=(--codecs yard/json)
	fi
	real "$BUILT_YARD" "$@" "${more[@]}"
}

# The walkthrough's load is cut to what a profile needs, which is over a second of the server's CPU. Its comparison is cut to a token one.
bin/load() { command bin/load "${@/#300000/50000}"; }
bin/saving() { command bin/saving "$@" -rounds 2 -requests 200; }

# The targets are these tests themselves, or benchmarks.
make() { real make -n "$@"; }

go() {
	case "$1 $2" in
	"run .") yard "${@:3}" ;;
	test\ *) real go test -n "${@:2}" ;;
	*) real go "$@" ;;
	esac
}

# listening waits for a service in the background, as a reader would.
listening() {
	until (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; do
		kill -0 $! || return
		sleep 0.1
	done
}
