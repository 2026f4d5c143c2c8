-- Shared part: leases. Each node has a hash from token to lease. They all expire when the node stops its exchanges.

local HOST_KEPT = 3600
local RETURNED_AT_ONCE = 300

local function leases_key(node)
  return PREFIX .. 'leases:' .. node
end

-- The stored form calls the queue `lane`.
local function write_lease(token, lease)
  call('HSET', leases_key(request.node), token, cmsgpack.pack(
    { job = lease.job, lane = lease.queue, task = lease.task, paced = lease.paced, is_permit = lease.is_permit }))
end

local function read_lease(node, token)
  local packed = call('HGET', leases_key(node), token)
  local lease = packed and cmsgpack.unpack(packed)
  if lease then lease.queue = lease.lane end
  return lease
end

local function host_key(queue)
  return PREFIX .. 'host:' .. string.match(queue, '//(.*)')
end

-- Counts one open request less on the lease's host, and returns when that host may next be asked.
local function free_slot(lease)
  if not lease.paced then return now end
  local key = host_key(lease.queue)
  local row = call('HMGET', key, 'open', 'next')
  if row[1] then call('HSET', key, 'open', math.max(row[1] - 1, 0)) end
  return tonumber(row[2]) or now
end

-- Puts a leased task back at the front of its queue, and counts the crash if its node died.
local function give_back(node, token, crashed)
  local lease = read_lease(node, token)
  free_slot(lease)
  local job = load_job(lease.job)
  if job and not lease.is_permit then
    local crashes = math.min(string.sub(lease.task, 1, 1) + (crashed and 1 or 0), 9)
    push(job, lease.queue, crashes .. string.sub(lease.task, 2), true)
  end
  call('HDEL', leases_key(node), token)
end

-- The results that a dead node had taken for the user's pipelines go to the next node that asks.
local function give_back_results(node)
  local uid, places = string.match(call('HGET', PREFIX .. 'delivering', node) or '', '(%S+) (.*)')
  local job = uid and load_job(uid)
  if job then
    call('RPUSH', job.key .. ':undelivered', places)
    call('SADD', PREFIX .. 'undelivered', uid)
  end
  call('HDEL', PREFIX .. 'delivering', node)
end

-- Gives back a batch of a node's tasks. If that was all, it removes the node and returns true.
local function dismiss(node, crashed)
  for _, token in ipairs(call('HRANDFIELD', leases_key(node), RETURNED_AT_ONCE)) do give_back(node, token, crashed) end
  if call('EXISTS', leases_key(node)) == 1 then return false end
  if crashed then give_back_results(node) end
  call('ZREM', NODES, node)
  return true
end
