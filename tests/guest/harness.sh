# shellcheck shell=bash
# Runs checks in the guest and reports them. Sourced by ./checks.

failures=0

# Usage: check CLAIM COMMAND...
# The command runs in a subshell that ends at its first failure. Never call this in a condition,
# where bash would ignore `set -e`.
check() {
  local began=$SECONDS status
  (
    set -exo pipefail
    shopt -s inherit_errexit
    "${@:2}"
  ) >trace 2>&1 </dev/null
  status=$?
  if ((status == 0)); then
    echo "ok      $1 ($((SECONDS - began)) s)"
  else
    echo "FAILED  $1 ($((SECONDS - began)) s)"
    tail -n 40 trace | cut -c-400 | sed 's/^/        /'
    failures=$((failures + 1))
  fi
}

# A check without which the later ones mean nothing.
require() {
  local before=$failures
  check "$@"
  ((failures == before)) || finish
}

finish() {
  if ((failures == 0)); then
    echo "Every check held."
  else
    echo "--- The services' journal"
    journalctl --output=cat --unit='sublet-*' | grep -v '"message":"request".*"status":2' |
      tail -n 80 | cut -c-800
    echo "--- The processes"
    systemd-cgls --no-pager --xattr=no --cgroup-id=no | cut -c-160
    echo "Checks that failed: $failures."
  fi
  # Waits until the serial port has sent everything, since the power goes off next.
  stty -F /dev/stdout -onlcr
  exit "$failures"
}

same() {
  [[ $1 == "$2" ]] && return
  echo "expected '$2' and found '$1'"
  return 1
}

eventually() {
  local deadline=$((SECONDS + 240))
  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 3
  done
}
