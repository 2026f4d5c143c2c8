#!/usr/bin/env bash
# Under `simulate`: three workers check $URLS while one is killed, one is frozen for 30 s, and Redis is killed.
export LINKCHECK_REDIS_URL=redis://127.0.0.1:6400
start_redis() { redis-server --port 6400 --appendonly yes --dir "$SCRATCH" --loglevel warning & redis=$!; }

start_redis; sleep 0.5
linkcheck worker & killed=$!
linkcheck worker & frozen=$!
linkcheck worker & spared=$!
linkcheck check "$URLS" --workers 0 -o "$OUT" & command=$!

sleep 7; kill -9 $killed
sleep 3; kill -STOP $frozen
sleep 8; kill -9 $redis
sleep 3; start_redis
sleep 19; kill -CONT $frozen

wait $command; status=$?
kill $frozen $spared; wait $frozen $spared
kill $redis
exit $status
