#!/usr/bin/env bash
# Opens psql on the server of a database:
#
#   connect.sh DATABASE [PSQL_OPTION...]               where its directory is mounted
#   connect.sh --via LOGIN DATABASE [PSQL_OPTION...]   from elsewhere, through ssh to a login node
#
# With --via, DATABASE is the directory's path on the cluster, and the server must have --listen.
set -euo pipefail

usage="usage: connect.sh [--via LOGIN] DATABASE [PSQL_OPTION...]"
login=
if [[ ${1-} == --via ]]; then
    login=${2:?$usage}
    shift 2
fi
database=${1:?$usage}
shift

refuse() {
    echo "connect.sh: $1" >&2
    exit 1
}

# tcp_setting FILE NAME
tcp_setting() {
    sed -n "/^\[pxq-tcp\]/,\$s/^$2=//p" "$1"
}

if [[ -z $login ]]; then
    export PGSERVICEFILE=$database/connection.conf
    [[ -r $PGSERVICEFILE ]] || refuse "no server is ready in $database; is its job running?"
    [[ -n $(tcp_setting "$PGSERVICEFILE" host) ]] || exec psql service=pxq "$@"
    exec psql service=pxq-tcp "$@"
fi

folder=$(mktemp -d)
shared_connection=(-o "ControlPath=$folder/ssh")
trap 'ssh "${shared_connection[@]}" -O exit -- "$login" 2>/dev/null || true; rm -r "$folder"' EXIT
ssh "${shared_connection[@]}" -M -N -f -- "$login"

for kind in conf pgpass crt; do
    (umask 077 && ssh "${shared_connection[@]}" -n -- "$login" \
        "cat $(printf %q "$database/connection.$kind")" >"$folder/$kind") ||
        refuse "no server with --listen is ready in $database; is its job running?"
done

# TLS runs from psql to the server, inside the tunnel. psql uses it only over TCP.
server=$(tcp_setting "$folder/conf" host):$(tcp_setting "$folder/conf" port)
local_port=${PXQ_LOCAL_PORT:-15432}
ssh "${shared_connection[@]}" -O forward -L "127.0.0.1:$local_port:$server" -- "$login"
PGPASSFILE=$folder/pgpass PGSSLROOTCERT=$folder/crt \
    psql "host=127.0.0.1 port=$local_port dbname=pxq sslmode=verify-ca" "$@"
