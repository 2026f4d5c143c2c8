-- Seals a job's input and offers it to the workers, or does so again after it was cancelled.
--
-- job, fields (to set), helpers (to start)
-- returns  1, or 0 where the job is gone
-- takes    from common: ACTIVE, call, request, open_job, count, with_counts; from rows: ask

local job = open_job(request.job)
if not job then return 0 end
if job.state == 'done' then return 1 end
with_counts(function()
  for field, value in pairs(request.fields) do call('HSET', job.key, field, value) end
  for _, helper in ipairs(request.helpers) do ask(job, helper) end
  job.state = 'running'
  call('HSET', job.key, 'state', 'running')
  call('HDEL', job.key, 'ended')
  call('HDEL', job.key .. ':notices', 'unreadable') -- a worker that still can't read the job says so again
  call('ZADD', ACTIVE, 0, job.uid)
  count(job, 'outstanding', 0)
end)
return 1
