#!/usr/bin/env bash
# Under `simulate`: two workers check $URLS on a Redis Cluster of three primaries, through the node with linkcheck's keys.
# With an argument, each primary has a replica, and once a third of the URLs are done that node is
#   killed     killed, with one of the workers, whose replacement has only the dead node in its URL
#   frozen     stopped for 15 s
#   demoted    replaced by CLUSTER FAILOVER
#   resharded  relieved of that slot by `redis-cli --cluster reshard`
# REDIS_SERVER names another server program.
mishap=${1:-} replicas=$(($# > 0))
owner=7001 # the first primary gets the lowest slots, and linkcheck's is 1033
ports=$(seq 7001 $((7003 + 3 * replicas)))
declare -A servers
trap 'kill -9 "${servers[@]}"' EXIT
until_true() { until eval "$1" &>/dev/null; do sleep 0.1; done; }

for port in $ports; do
  mkdir "$SCRATCH/$port"
  "${REDIS_SERVER:-redis-server}" --port "$port" --dir "$SCRATCH/$port" --appendonly yes --logfile log \
    --cluster-enabled yes --cluster-node-timeout 3000 --repl-diskless-sync-delay 0 & servers[$port]=$!
  until_true "redis-cli -p $port ping"
done
redis-cli --cluster create $(printf '127.0.0.1:%s ' $ports) --cluster-replicas $replicas --cluster-yes >/dev/null
for port in $ports; do
  until_true "redis-cli -p $port cluster info | grep cluster_state:ok"
  until_true "redis-cli -p $port info replication | grep -E 'role:master|master_link_status:up'"
done

give_away() { # the lowest slots go first
  redis-cli --cluster reshard "127.0.0.1:$owner" --cluster-slots "$1" --cluster-pipeline 1 --cluster-yes \
    --cluster-from "$(redis-cli -p "$owner" cluster myid)" --cluster-to "$(redis-cli -p 7002 cluster myid)" >/dev/null
}
if [ "$mishap" = resharded ]; then give_away 1033; fi # all those below ours

linkcheck check "$URLS" --redis "redis://127.0.0.1:$owner" --workers 2 -o "$OUT" & command=$!

if [ -n "$mishap" ]; then
  until_true "redis-cli -p $owner hvals 'linkcheck:{46830}:names' | grep ."
  log="linkcheck:{46830}:job:$(redis-cli -p "$owner" hvals 'linkcheck:{46830}:names'):log"
  until_true "((\$(redis-cli -p $owner llen '$log') * 3 > $(wc -l <"$URLS")))"
  echo "$mishap after $(redis-cli -p "$owner" llen "$log") results" >&2
fi
case $mishap in
  killed) kill -9 "${servers[$owner]}" "$(pgrep -n -P $command)"; unset "servers[$owner]" ;;
  frozen) kill -STOP "${servers[$owner]}"; sleep 15; kill -CONT "${servers[$owner]}" ;;
  demoted) redis-cli -p "$(redis-cli -p "$owner" role | sed -n 4p)" cluster failover >/dev/null ;;
  resharded) give_away 1 ;;
esac
wait $command
