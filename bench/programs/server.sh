# shellcheck shell=bash
# What benchmarks share to run a real server on SQLite. The caller makes $work, and ends $server.
: "${work:?}"
PATH=$PWD/build/release/bin:$PWD/build/release/bench-bin:$PATH
url=http://127.0.0.1:8471
server=

fail() {
  echo "$*" >&2
  exit 1
}

start_server() {
  sublet server --config "$work/server.toml" 2>>"$work/server.log" &
  server=$!
  curl -sfo /dev/null --retry 60 --retry-delay 1 --retry-connrefused "$url/healthz"
  key=$(<"$work/data/operator.key")
}

# With no data. Its standard input is further settings.
start_new_server() {
  rm -rf "$work/data"
  cat - >"$work/server.toml"
  cat >>"$work/server.toml" <<END
data = "$work/data"
log_level = "warning"
public_host = "127.0.0.1"
listeners = { tenant.address = "127.0.0.1:8470", agent.address = "127.0.0.1:8472" }
limits = { requests_per_second = 1000000, changes_per_second = 1000000, anonymous_requests_per_second = 1000000, connections_per_address = 16384 }
END
  start_server
}

# What was acknowledged has to be there afterwards.
kill_server() {
  kill -KILL "$server"
  wait "$server" 2>/dev/null || true
  server=
}

# Usage: call PATH [BODY]
call() {
  curl -sS --fail-with-body -H "Authorization: Bearer $key" ${2+-d "$2"} "$url/operator/v1/$1"
}
