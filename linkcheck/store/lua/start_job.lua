-- Lets the workers start on a job whose input is complete, or resumes a cancelled one.
--
-- job      the job's uid
-- fields   to set in its hash
-- helpers  helper tasks to start
-- returns  1, or 0 where the job is gone

local job = load_job(request.job)
if not job then return 0 end
if job.state == 'done' then return 1 end
with_counts(function()
  for field, value in pairs(request.fields) do call('HSET', job.key, field, value) end
  for _, helper in ipairs(request.helpers) do start_helper(job, helper) end
  job.state = 'running'
  call('HSET', job.key, 'state', 'running')
  call('HDEL', job.key, 'ended')
  call('HDEL', job.key .. ':notices', 'unreadable') -- a worker that still can't read the job says so again
  call('ZADD', ACTIVE, 0, job.uid)
  count(job, 'outstanding', 0) -- makes `with_counts` end a job that has nothing to fetch
end)
return 1
