# shellcheck shell=bash
# A PostgreSQL on loopback, for a benchmark's peer. The caller makes $work.
chmod 755 "${work:?}"
PATH=$(echo /usr/lib/postgresql/*/bin | tr ' ' :):$PATH

as_nobody() {
  env --chdir=/ setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

start_postgres() {
  install -d -o 65534 -m 700 "$work/postgres"
  as_nobody initdb --auth=trust --username=bench "$work/postgres" >/dev/null
  as_nobody pg_ctl -s -w -D "$work/postgres" -l "$work/postgres/log" -o "-h 127.0.0.1 -k ''" start
  export PGHOST=127.0.0.1 PGUSER=bench PGDATABASE=postgres
}

stop_postgres() {
  [[ ! -e $work/postgres/postmaster.pid ]] || as_nobody pg_ctl -s -D "$work/postgres" -m immediate stop
}
