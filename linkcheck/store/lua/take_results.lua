-- Lends a node a job's next results, for the user's pipelines. Its next call confirms that it has delivered them.
--
-- node, job, most
-- finished  how many results the job has
-- returns   the range in the job's log: its first index, and the one after its last

local LENT = PREFIX .. 'delivering' -- node -> "job first end"; see `give_back_results`

call('HDEL', LENT, request.node)
local job = load_job(request.job)
if not job then return { 0, 0 } end
local first, end_ = string.match(call('LPOP', job.key .. ':undelivered') or '', '(%d+) (%d+)')
if first then
  first, end_ = tonumber(first), tonumber(end_)
  if call('EXISTS', job.key .. ':undelivered') == 0 then call('SREM', PREFIX .. 'undelivered', job.uid) end
else
  first = tonumber(call('HGET', job.key, 'delivered')) or 0
  end_ = math.max(first, math.min(first + request.most, request.finished))
  call('HSET', job.key, 'delivered', end_)
end
if end_ > first then call('HSET', LENT, request.node, job.uid .. ' ' .. first .. ' ' .. end_) end
return { first, end_ }
