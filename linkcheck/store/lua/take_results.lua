-- Lends a node the next results of a job, for the user's pipelines. Asking again says that it has delivered the last.
--
-- node, job, most
-- finished  how many results the job has
-- returns   the first place in the job's log, and the one after the last
-- takes     from common: PREFIX, call, request, open_job

local LENT = PREFIX .. 'delivering' -- node -> "job first end"; see `dismiss`

call('HDEL', LENT, request.node)
local job = open_job(request.job)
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
