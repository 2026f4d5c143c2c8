-- Keeps an unfinished job still, so that a backup can read it in many small steps. claim.lua leases none of its tasks
-- while the hold lasts. The hold expires unless it is renewed, so a backup that is killed stops no job.
--
-- job, seconds
-- token    identifies the hold, unless another backup has one already
-- node     if given, the job's tasks that this node has leased go back to their queues. Its late results are dropped
-- returns  the token of the hold

local HOLD = PREFIX .. 'lock:backup:' .. request.job

write_even_if_full()
call('SET', HOLD, request.token, 'NX', 'EX', request.seconds)
with_hosts(function()
  local key = request.node and leases_key(request.node)
  for _, token in ipairs(key and call('HKEYS', key) or NONE) do
    if read_lease(key, token) == request.job then give_back(request.node, token, false) end
  end
end)
return call('GET', HOLD)
