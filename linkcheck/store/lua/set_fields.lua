-- Sets fields of a job's own hash. A job that has been deleted gets no key back.
--
-- job, fields

local job = load_job(request.job)
if not job then return end
for field, value in pairs(request.fields) do call('HSET', job.key, field, value) end
