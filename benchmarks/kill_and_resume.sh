#!/usr/bin/env bash
# Under `simulate`: kills every process of a check once half of $URLS has a result, and then resumes it.
set -u
check=(linkcheck check "$URLS" -o "$OUT" --job halved)
half=$(($(wc -l <"$URLS") / 2))
finished() { redis-cli -s "$LINKCHECK_DATA_DIR/redis.sock" llen "linkcheck:job:$uid:log"; }
family() { echo "$1"; for child in $(pgrep -P "$1"); do family "$child"; done; }

export LINKCHECK_DATA_DIR=$SCRATCH/data
"${check[@]}" & first=$!
until uid=$(redis-cli -s "$LINKCHECK_DATA_DIR/redis.sock" hget linkcheck:names halved 2>/dev/null) && [ -n "$uid" ]; do sleep 0.2; done
until (($(finished) >= half)); do sleep 0.2; done
kill -9 $(family $first)
"${check[@]}"
