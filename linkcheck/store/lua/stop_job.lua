-- Takes a job from the workers. Its queues stay, so that it can be resumed, unless it is deleted.
--
-- job, delete
-- takes  from common: PREFIX, ACTIVE, call, request, now, open_job

call('ZREM', ACTIVE, request.job) -- first, since a full Redis lets a script go on once it has removed something
local job = open_job(request.job)
if not job then return end
if request.delete then
  call('HDEL', PREFIX .. 'names', call('HGET', job.key, 'name'))
  call('ZREM', PREFIX .. 'jobs', job.uid)
  call('ZREM', PREFIX .. 'webhooks', job.uid)
  local series = call('HGET', job.key, 'series')
  if series and call('HGET', PREFIX .. 'series', series) == job.uid then call('HDEL', PREFIX .. 'series', series) end
  call('DEL', job.key)
  call('SADD', PREFIX .. 'trash', job.uid)
elseif job.state == 'running' then
  call('HSET', job.key, 'state', 'cancelled', 'ended', now)
end
