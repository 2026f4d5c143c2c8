-- Sets entries in one of a job's hashes, unless the job is gone or the writer has lost its lease.
--
-- job, part, entries
-- lease    {node, token}, where the write needs one
-- returns  'done', 'deleted' or 'lease lost'

local job = load_job(request.job)
local refused = refusal(job)
if refused then return refused end
for name, value in pairs(request.entries) do call('HSET', job.key .. ':' .. request.part, name, value) end
call('HINCRBY', job.key, 'writes', 1) -- tells a compaction that what it has read is out of date
return 'done'
