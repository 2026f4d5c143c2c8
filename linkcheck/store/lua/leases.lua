-- Shared part: leases. Each node has a hash from token to lease. They all expire when the node stops its exchanges.

local RETURNED_AT_ONCE = 300

local function leases_key(node)
  return PREFIX .. 'leases:' .. node
end

-- A lease's kind: whether it counts among its host's open requests, and whether it is only a permit.
local function kind_of(is_paced, is_permit)
  return is_permit and (is_paced and 'P' or 'U') or (is_paced and 'p' or 'u')
end

-- A token is text here. A lease is stored as its kind, its job and its queue, each ended by a zero byte, and its task.
local function write_lease(key, token, uid, queue, is_paced, is_permit, task)
  set_field(key, token, kind_of(is_paced, is_permit) .. '\0' .. uid .. '\0' .. queue .. '\0' .. task)
end

-- Returns what `write_lease` was given, or nil. The task may be long, so it is cut out only if it is wanted.
local function read_lease(key, token, wants_task)
  local stored = get_field(key, token)
  if not stored then return nil end
  if string.byte(stored) >= 128 then -- formats 1 and 2 have MessagePack
    local lease = cmsgpack.unpack(stored)
    return lease.job, lease.lane, lease.paced, lease.is_permit, lease.task
  end
  local kind, uid, queue, rest = struct.unpack('sss', stored)
  return uid, queue, kind == 'p' or kind == 'P', kind == 'P' or kind == 'U', wants_task and string.sub(stored, rest)
end

-- Counts one open request less on the queue's host, and returns when that host may next be asked.
local function free_slot(queue, is_paced)
  if not is_paced then return now end
  local host = host_of(queue)
  if host.open > 0 then
    host.open = host.open - 1
    save_host(host)
  end
  return host.next
end

-- Puts a leased task back at the front of its queue, and counts the crash if its node died.
local function give_back(node, token, crashed)
  local uid, queue, is_paced, is_permit, task = read_lease(leases_key(node), token, true)
  free_slot(queue, is_paced)
  local job = load_job(uid)
  if job and not is_permit then
    local crashes = math.min(string.sub(task, 1, 1) + (crashed and 1 or 0), 9)
    push(job, queue, crashes .. string.sub(task, 2), true)
  end
  set_field(leases_key(node), token, false)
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
