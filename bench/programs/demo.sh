# shellcheck shell=bash
# What benchmarks share to run the demo. The caller makes $work, and ends with stop_demo.
: "${work:?}"
PATH=$PWD/build/release/bin:$PATH
export HOME=$work

field() { jq -r "$1" "$work/demo/demo.json"; }

# Usage: start_demo [OPTION...]
start_demo() {
  sublet demo --data "$work/demo" "$@" >/dev/null &
  demo=$!
  until [[ -e $work/demo/demo.json ]]; do kill -0 "$demo" && sleep 0.1; done
  SUBLET_URL=$(field .url) SUBLET_API_KEY=$(field '.tenants[0].key')
  SUBLET_OPERATOR_URL=$(field .operator_url) SUBLET_OPERATOR_KEY=$(field .operator_key)
  export SUBLET_URL SUBLET_API_KEY SUBLET_OPERATOR_URL SUBLET_OPERATOR_KEY
}

stop_demo() {
  [[ -z ${demo-} ]] || { kill -INT "$demo"; wait "$demo"; }
  demo=
}

# Usage: launch NAME [OPTION...]. Prints the process id of the pod's init.
launch() {
  local id
  id=$(sublet launch --name "$1" --image "$(field .image)" "${@:2}" --json 2>/dev/null | jq -r .id)
  cat /run/sublet????/pods/"$id"/pid
}
