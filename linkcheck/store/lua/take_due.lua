-- Leases the first due member of a sorted set, by moving its due time on. Whoever finishes with it removes it.
--
-- key, lease_seconds, member (to take only that one)
-- returns  the member, or nil

local member = request.member or call('ZRANGEBYSCORE', request.key, '-inf', now, 'LIMIT', 0, 1)[1]
local due = member and call('ZSCORE', request.key, member)
if not due or tonumber(due) > now then return nil end
call('ZADD', request.key, now + request.lease_seconds, member)
return member
