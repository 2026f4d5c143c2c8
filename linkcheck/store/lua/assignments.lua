-- Part of exchange.lua: which of a job's queues this node serves, and when.
--
-- Each job has a queue for each origin. A queue that no node has started is in the job's `fresh` set. After that it is
-- assigned to a node, in `warm:NODE`, so that a connection is reused. That is no lock: two nodes may have one queue.
--
-- A score there is the due time in ms, since Redis sorts whole numbers much faster. Short queues have `SHORT` added, so
-- that the few that decide how long the job takes are found without a look at the rest. The scores of formats 1 and 2
-- are in seconds, and so pass for those of long queues that are due.

local LONG, SHORT = 0, 1e13
local LONG_FROM = 8 -- tasks
local QUEUES_A_CALL = 400

local function warm_key(job, node)
  return job.key .. ':warm:' .. node
end

local function score(kind, time)
  return whole(kind + math.ceil(time * 1000))
end

-- Tasks whose fact is known count as the longest queue: they need no request, and a worker may hold their pages.
local function rank(job, queue)
  return string.sub(queue, 1, 1) == '~' and math.huge or length_of(job, queue)
end

-- Assigns a queue to this node, which is to look at it again at `due`. `write_assignments` stores that.
local function assign(job, queue, due)
  job.assigned[queue] = due
end

-- A queue stays assigned for as long as it has tasks.
local function write_assignments(job)
  if not next(job.assigned) then return end
  local warm = warm_key(job, request.node)
  call('SADD', job.key .. ':nodes', request.node)
  for queue, due in pairs(job.assigned) do
    if length_of(job, queue) > 0 then
      gather('ZADD', warm, score(rank(job, queue) < LONG_FROM and SHORT or LONG, due), queue)
    end
  end
  for queue in pairs(job.assigned) do
    if job.lengths[queue] == 0 then gather('ZREM', warm, queue) end
  end
  job.assigned = {}
end

-- The finding that the job gives all of this origin's URLs without a request, unless it has expired.
local function host_finding_of(job, queue)
  if not job.has_closed then return nil end
  local expires, finding = string.match(call('HGET', job.key .. ':closed', queue) or '', '^(%S+) (.*)')
  return expires and tonumber(expires) > now and finding or nil
end

-- After one of its requests has ended: if the queue has more tasks, this node takes them from `due` on. Tasks that
-- get their origin's finding send no request, and so don't wait out the host's pause.
local function wake(job, queue, due)
  if queue ~= RENDER and length_of(job, queue) > 0 then
    assign(job, queue, due > now and host_finding_of(job, queue) and now or due)
    gather('ZREM', job.fresh, queue)
  end
end

local function due_by(warm, kind, time, most)
  return call('ZRANGEBYSCORE', warm, whole(kind), score(kind, time), 'LIMIT', '0', whole(most))
end

-- Takes over the queues that another node is late for, because it is overloaded or gone.
local function take_over(job)
  local peer = call('SRANDMEMBER', job.key .. ':nodes')
  if not peer or peer == request.node then return end
  local warm, is_alive = warm_key(job, peer), call('ZSCORE', NODES, peer)
  -- All of a dead node's queues. Of a live one's, those this late; later while unstarted queues are left to take.
  local lateness = not is_alive and -1e9 or call('EXISTS', job.fresh) == 1 and 1.0 or 0.2
  local room = is_alive and 20 or 200
  for _, kind in ipairs({ LONG, SHORT }) do
    for _, queue in ipairs(due_by(warm, kind, now - lateness, room)) do
      assign(job, queue, now)
      gather('ZREM', warm, queue)
      room = room - 1
    end
  end
  if not is_alive and call('EXISTS', warm) == 0 then call('SREM', job.key .. ':nodes', peer) end
end

-- This node's queues that are due, for `room` leases. The long come first, and of those the longest where it may not
-- get to them all. Next are those that this script has had in hand, since their hosts need not be read again.
local function due_queues(job, room)
  local warm, long, short = warm_key(job, request.node), {}, {}
  for queue, due in pairs(job.assigned) do
    if due <= now then table.insert(rank(job, queue) < LONG_FROM and short or long, queue) end
  end
  local function add_stored(queues, kind, most)
    local stored = due_by(warm, kind, now, most)
    for n = 1, #stored do
      if not job.assigned[stored[n]] then queues[#queues + 1] = stored[n] end
    end
    return #stored == most
  end
  local has_more = add_stored(long, LONG, QUEUES_A_CALL)
  has_more = add_stored(short, SHORT, 2 * room) or has_more
  if 2 * (#long + #short) > room then
    local ranks = {}
    for n = 1, #long do ranks[long[n]] = rank(job, long[n]) end
    table.sort(long, function(one, other) return ranks[one] > ranks[other] end)
  end
  for n = 1, #short do long[#long + 1] = short[n] end
  return long, has_more
end

local function first_score(key, least)
  return tonumber(call('ZRANGEBYSCORE', key, least, '+inf', 'WITHSCORES', 'LIMIT', '0', '1')[2]) or math.huge
end

-- When the first of this node's queues is due.
local function first_assigned(job)
  write_assignments(job)
  local warm = warm_key(job, request.node)
  return math.min(first_score(warm, '0'), first_score(warm, whole(SHORT)) - SHORT) / 1000
end
