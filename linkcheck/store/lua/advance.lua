-- Raises one of a job's counters, but not past a bound. A job that has been deleted gets no key back.
--
-- job, field, by, bound
-- returns  the counter before and after
-- takes    from common: call, request, open_job

local job = open_job(request.job)
if not job then return { 0, 0 } end
local before = tonumber(call('HGET', job.key, request.field)) or 0
local after = math.max(before, math.min(before + request.by, request.bound))
call('HSET', job.key, request.field, after)
return { before, after }
