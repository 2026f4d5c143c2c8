-- Creates a job in the state `loading`, unless the name is taken.
--
-- uid, name
-- fields   for the job's own hash
-- limits   by host, "least delay, most open requests"
-- returns  the uid of the job that has the name

if call('HSETNX', PREFIX .. 'names', request.name, request.uid) == 0 then
  return call('HGET', PREFIX .. 'names', request.name)
end
call('DEL', PREFIX .. 'deleted:' .. request.name)
local key = PREFIX .. 'job:' .. request.uid
call('ZADD', PREFIX .. 'jobs', now, request.uid)
call('HSET', key, 'name', request.name, 'state', 'loading', 'created', now, 'touched', now, 'outstanding', 0)
for field, value in pairs(request.fields) do call('HSET', key, field, value) end
for host, limit in pairs(request.limits) do
  call('HSET', key .. ':limits', host, limit)
  call('HSET', key, 'has_limits', 1)
end
-- If this job can expire before the next sweep for expired jobs, that sweep must come sooner.
local kept_ms = request.fields.retention * 1000
if kept_ms > 0 and kept_ms < call('PTTL', PREFIX .. 'swept') then call('DEL', PREFIX .. 'swept') end
return request.uid
