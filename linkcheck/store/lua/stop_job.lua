-- Cancels a job, which keeps its queues so that it can be resumed, or deletes it.
--
-- job     the job's uid
-- delete  true to delete it. Only its own hash goes now; removal.py deletes its other keys in batches

write_even_if_full()
call('ZREM', ACTIVE, request.job)
local job = load_job(request.job)
if not job then return end
if request.delete then
  local name, series, baseline = unpack(call('HMGET', job.key, 'name', 'series', 'baseline'))
  call('HDEL', PREFIX .. 'names', name)
  call('SET', PREFIX .. 'deleted:' .. name, 1, 'EX', 3600)
  call('SREM', PREFIX .. 'undelivered', job.uid)
  call('ZREM', PREFIX .. 'jobs', job.uid)
  call('ZREM', PREFIX .. 'webhooks', job.uid)
  if series and call('HGET', PREFIX .. 'series', series) == job.uid then
    -- The next run is compared with the one before this.
    local has_earlier = baseline and call('HGET', PREFIX .. 'job:' .. baseline, 'series') == series
    if has_earlier then call('HSET', PREFIX .. 'series', series, baseline) else call('HDEL', PREFIX .. 'series', series) end
  end
  call('DEL', job.key)
  call('SADD', PREFIX .. 'trash', job.uid)
elseif job.state == 'running' then
  call('HSET', job.key, 'state', 'cancelled', 'ended', now)
  call('ZADD', PREFIX .. 'unrecorded', now, job.uid)
end
