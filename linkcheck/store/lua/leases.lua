-- Leases. Each node has a hash from token to lease, and all of them last as long as the node's heartbeat.
--
-- takes  from common: PREFIX, NODES, call, now, open_job, push
-- gives  HOST_KEPT, leases_of, host_key, free_slot, give_back, dismiss

local HOST_KEPT = 3600
local RETURNED_AT_ONCE = 300

local function leases_of(node)
  return PREFIX .. 'leases:' .. node
end

local function host_key(lane)
  return PREFIX .. 'host:' .. string.match(lane, '//(.*)')
end

-- Gives back the lease's slot on its host, and returns when that host may next be asked.
local function free_slot(lease)
  if not lease.paced then return now end
  local key = host_key(lease.lane)
  local row = call('HMGET', key, 'open', 'next')
  if row[1] then call('HSET', key, 'open', math.max(row[1] - 1, 0)) end
  return tonumber(row[2]) or now
end

-- Puts a leased task back. A strike says that its node died holding it.
local function give_back(node, token, strike)
  local lease = cmsgpack.unpack(call('HGET', leases_of(node), token))
  free_slot(lease)
  local job = open_job(lease.job)
  if job and not lease.is_permit then
    local strikes = math.min(string.sub(lease.task, 1, 1) + (strike and 1 or 0), 9)
    push(job, lease.lane, strikes .. string.sub(lease.task, 2), true)
  end
  call('HDEL', leases_of(node), token)
end

-- The results that a dead node had taken for the user's pipelines go to the next node that asks.
local function give_back_results(node)
  local uid, places = string.match(call('HGET', PREFIX .. 'delivering', node) or '', '(%S+) (.*)')
  local job = uid and open_job(uid)
  if job then
    call('RPUSH', job.key .. ':undelivered', places)
    call('SADD', PREFIX .. 'undelivered', uid)
  end
  call('HDEL', PREFIX .. 'delivering', node)
end

-- Returns some of a node's leases, and says whether that was all.
local function dismiss(node, strike)
  for _, token in ipairs(call('HRANDFIELD', leases_of(node), RETURNED_AT_ONCE)) do give_back(node, token, strike) end
  if call('EXISTS', leases_of(node)) == 1 then return false end
  if strike then give_back_results(node) end
  call('ZREM', NODES, node)
  return true
end
