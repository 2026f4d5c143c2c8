-- Seals a job's input and offers it to the workers, or does so again after it was cancelled.
--
-- job, fields (to set), helpers (to start)

local job = open_job(request.job)
if not job or job.state == 'done' then return end
for field, value in pairs(request.fields) do call('HSET', job.key, field, value) end
for _, helper in ipairs(request.helpers) do ask(job, helper) end
job.state = 'running'
call('HSET', job.key, 'state', 'running')
call('HDEL', job.key, 'ended')
call('ZADD', ACTIVE, 0, job.uid)
count(job, 'outstanding', 0)
close_jobs()
