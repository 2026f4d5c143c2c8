-- Moves a batch of scrapy-redis's start URLs aside, where it stays until a job holds it.
--
-- key      a list, a set, or a sorted set whose highest scores go first
-- taken    the list to move them to
-- most
-- returns  the batch, which is an earlier one if that was never turned into a job

local POPS = { list = 'LPOP', set = 'SPOP', zset = 'ZPOPMAX' }

local pop = POPS[call('TYPE', request.key).ok]
if pop and call('EXISTS', request.taken) == 0 then
  local popped = call(pop, request.key, request.most) or NONE
  for n = 1, #popped, pop == 'ZPOPMAX' and 2 or 1 do call('RPUSH', request.taken, popped[n]) end
end
return call('LRANGE', request.taken, 0, -1)
