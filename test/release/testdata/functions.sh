# Every transcript has these. The first is from sequences.md; the rest are the test's own.

api() { curl -sS -X "$1" "$SEQ62_URL/api/v1$2" -H "Authorization: Bearer $SEQ62_KEY" "${@:3}"; }

BROWSER='Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36'

# eventually COMMAND runs a command until it succeeds, for up to about 30 seconds.
eventually() {
  for _ in {1..600}; do
    eval "$1" > /dev/null 2>&1 && return
    sleep 0.05
  done
  return 1
}

# use_server LOG waits for the server that writes to LOG, and points SEQ62_URL at it.
use_server() {
  eventually "grep -q 'serving at' $1" || cat "$1" >&2
  SEQ62_URL=$(grep -m 1 -o 'http://127.0.0.1:[0-9]*' "$1") || SEQ62_URL=http://127.0.0.1:1
}

# in_program COMMAND runs a command in ./program, a Go module of its own that uses this repository.
in_program() (
  cd program || exit
  printf 'module example.com/program\ngo 1.26.0\nrequire github.com/seq62/seq62 v0.1.0\nreplace github.com/seq62/seq62 => "%s"\n' "$REPOSITORY" > go.mod
  cp "$REPOSITORY/go.sum" .
  CGO_ENABLED=0 GOFLAGS=-mod=mod GOPROXY=off GOWORK=off "$@"
)
