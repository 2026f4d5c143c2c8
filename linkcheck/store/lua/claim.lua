-- Part of exchange.lua: leases out the tasks that may start now. Workers compute each host's delay; this enforces it.
--
-- Each job has a queue for each origin. A queue that no node has started is in the job's `fresh` set. After that it is
-- assigned to a node, in `warm:NODE`, so that a connection is reused. That is no lock: two nodes may have one queue.

local SUSPECT = 2 -- a node gets only one task with so many crashes at a time, which shows which task causes them
local QUEUES_A_CALL = 400
local FULL_HOST_POLL = 1.0 -- seconds until a host with no free slot is looked at again, unless a slot is freed first
local SHORT_QUEUE, SHORT_QUEUE_PATIENCE = 5, 0.5 -- a short queue is worth a second connection only on a slow host
local CATCH_UP = 0.1 -- seconds of lateness that are made up for, or a busy worker could never reach a host's rate
local RESERVED_AHEAD = 3.0 -- seconds for which a host group's tickets are handed out in advance

local leases, facts = {}, {}
local queues_seen = 0
local holds_suspect = request.holds_suspect
local free_tabs = request.free_tabs or 0

-- Leases the task to this node and returns true, or puts it back if the node already holds a suspect.
local function lease_out(job, queue, task, lease)
  if tonumber(string.sub(task, 1, 1)) >= SUSPECT then
    if holds_suspect then
      if queue == RENDER then
        call('RPUSH', queue_key(job, queue), task)
      else
        call('ZADD', job.key .. ':later', now + 0.1, queue .. ' ' .. task)
      end
      return false
    end
    holds_suspect = true
  end
  lease.token, lease.job, lease.queue, lease.task = request.first_token + #leases, job.uid, queue, task
  lease.job_is_ending = job.is_ending
  if job.has_spellings then
    lease.spellings = call('HGET', job.key .. ':spellings', target_of(task)) or nil
  end
  write_lease(lease.token, lease)
  leases[#leases + 1] = lease
  return true
end

-- Ignores the host's rate: for tasks that waited for a fact, and those of a host that was given up. Of these, only
-- the occasional check of that host sends a request.
local function serve_unpaced(job, queue, room, fact, host_finding)
  if fact and not facts[job.uid .. fact] then
    facts[job.uid .. fact] = { job.uid, fact, call('HGET', job.key .. ':facts', fact) or '' }
  end
  for _, task in ipairs(call('LPOP', queue_key(job, queue), math.min(room, 50))) do
    lease_out(job, queue, task, { host_finding = host_finding })
  end
  return now
end

-- The least delay and the most open requests that the job allows: for this host, a `*.domain` above it, or any host.
local function limits(job, queue)
  local name = job.has_limits and string.gsub(string.match(queue, '//(.*)'), ':%d+$', '')
  while name do
    local limit = call('HGET', job.key .. ':limits', name)
    if limit then
      local delay, most_open = string.match(limit, '(%S+) (%S+)')
      return tonumber(delay), tonumber(most_open)
    end
    local parent = string.match(string.gsub(name, '^%*%.', ''), '%.(.+)')
    name = parent and '*.' .. parent
  end
  return job.least_delay, job.most_open
end

-- Reads a host's hash, or a host group's. keys.py explains the fields.
local function read_pace(key, start_delay)
  local row = call('HMGET', key, 'next', 'delay', 'last', 'gap', 'state', 'open', 'aside', 'families', 'job',
    'turn', 'turn_until', 'ticket', 'most_open')
  local step_back = (tonumber(row[3]) or 0) - now
  if step_back > CLOCK_SLACK then -- Redis's clock has been set back, so move the host's times back too
    row[1], row[3], row[11], row[12] = row[1] - step_back, now, 0, 0
    call('HSET', key, 'next', row[1], 'last', now, 'turn_until', 0, 'ticket', 0)
  end
  return {
    key = key, is_new = not row[1], next = tonumber(row[1]) or 0, delay = tonumber(row[2]) or start_delay,
    last = tonumber(row[3]) or 0, gap = tonumber(row[4]), state = row[5] or nil, open = tonumber(row[6]) or 0,
    one_at_a_time = row[7] == '1', groups = row[8] or '', job = row[9],
    turn = (tonumber(row[11]) or 0) > now and row[10] or nil, ticket = tonumber(row[12]) or 0,
    most_open = tonumber(row[13]) or 0,
  }
end

-- Moves the time of the next request on by one delay. Returns the rate really reached, leaving out pauses.
local function spend(pace)
  local since_last = now - pace.last
  pace.gap = pace.gap or pace.delay
  if since_last < math.max(2 * pace.delay, 0.9) then pace.gap = 0.9 * pace.gap + 0.1 * since_last end
  local catches_up = pace.delay < 0.5 and now - pace.next < CATCH_UP
  pace.next, pace.last = (catches_up and pace.next or now) + pace.delay, now
  return 1 / math.max(pace.gap, 1e-5)
end

-- Jitter from 0 to 1 that differs from queue to queue. Not math.random, which Redis 6 seeds alike for every call.
local function spread()
  return (now * 7919 + queues_seen * 0.618) % 1
end

-- When a host that waits for its group's rate should ask again. Each gets its own time, or hundreds would at once.
local function next_ticket(group)
  local time = math.max(group.ticket + group.delay, group.next)
  if time - math.max(now, group.next) > RESERVED_AHEAD then
    return math.max(now, group.next) + RESERVED_AHEAD * (0.5 + spread())
  end
  call('HSET', group.key, 'ticket', time)
  return time
end

-- When the host could take another request of this job.
local function host_due(job, host, most_open, waiting)
  local due = host.next
  if host.open >= (host.one_at_a_time and 1 or most_open) then
    due = math.max(due, now + (host.job == job.uid and FULL_HOST_POLL or 0.1))
  elseif host.open > 0 and waiting < SHORT_QUEUE * host.open and host.job == job.uid then
    due = math.max(due, host.last + SHORT_QUEUE_PATIENCE)
  end
  -- Jobs that want the same host take turns: one that has to wait books the next request for itself.
  if host.turn and host.turn ~= job.uid then return math.max(due, now + 0.05) end
  if due > now and host.job and host.job ~= job.uid then call('HSET', host.key, 'turn', job.uid, 'turn_until', due + 0.5) end
  return due
end

local function start_request(job, queue, host, groups, permit, waiting)
  -- A failing host is tried from the back of its queue, where the URLs are that have not failed yet.
  local task = permit or call(host.one_at_a_time and 'RPOP' or 'LPOP', queue_key(job, queue))
  local lease = { paced = true, host_state = host.state, is_permit = permit and true, others_waiting = waiting - 1 }
  if not lease_out(job, queue, task, lease) then return end
  lease.rate, lease.in_parallel = spend(host), host.open > 0 or nil
  host.open, host.job = host.open + 1, job.uid
  call('HSET', host.key, 'next', host.next, 'last', now, 'gap', host.gap, 'open', host.open, 'job', job.uid)
  if host.turn then
    host.turn = nil
    call('HDEL', host.key, 'turn', 'turn_until')
  end
  if host.is_new then call('EXPIRE', host.key, HOST_KEPT) end
  for n, group in ipairs(groups) do
    lease.groups = lease.groups or {}
    lease.groups[n] = { key = group.name, state = group.state, rate = spend(group) }
    call('HSET', group.key, 'next', group.next, 'last', now, 'gap', group.gap)
    if group.is_new then call('EXPIRE', group.key, HOST_KEPT) end
  end
end

-- Leases as many of a host's tasks as its limits allow now, up to `room`. Returns when it can take the next.
local function serve_paced(job, queue, room, waiting, host, permit)
  local least_delay, most_open = limits(job, queue)
  host.delay = math.max(host.delay, least_delay)
  if host.most_open > 0 then most_open = math.min(most_open, host.most_open) end
  local groups
  for left = waiting, math.max(waiting - room + 1, 1), -1 do
    local due = host_due(job, host, most_open, left)
    if due > now then return due end
    if not groups then
      groups = {}
      for name in string.gmatch(host.groups, '%S+') do
        local group = read_pace(PREFIX .. 'host:' .. name, job.start_delay / 2)
        group.name = name
        groups[#groups + 1] = group
      end
    end
    for _, group in ipairs(groups) do
      if group.next > now then return next_ticket(group) end
    end
    start_request(job, queue, host, groups, permit, left)
  end
  return math.max(host.next, now)
end

-- The finding that the job gives all of this origin's URLs without a request, unless it has expired.
local function host_finding_of(job, queue)
  local expires, finding = string.match(job.has_closed and call('HGET', job.key .. ':closed', queue) or '', '^(%S+) (.*)')
  return expires and tonumber(expires) > now and finding or nil
end

-- Lets the node's browser send one request, under the host's limits. Returns when to ask again if it must wait.
local function grant(job, permit)
  local host = read_pace(host_key(permit.queue), job.start_delay)
  local host_finding = host_finding_of(job, permit.queue)
  if host_finding then
    lease_out(job, permit.queue, permit.task, { host_finding = host_finding, is_permit = true })
    return now
  end
  -- It counts as a queue of 1000, so that it gets a parallel connection at once: a page is waiting.
  return serve_paced(job, permit.queue, 1, 1000, host, permit.task)
end

-- Leases from one queue, and keeps it assigned to this node for as long as it has tasks.
local function serve(job, queue, quota)
  queues_seen = queues_seen + 1
  local key, room, due = queue_key(job, queue), quota - #leases, nil
  local waiting = call('LLEN', key)
  if waiting > 0 and string.sub(queue, 1, 1) == '~' then
    due = serve_unpaced(job, queue, room, string.sub(queue, 2))
  elseif waiting > 0 then
    local host = read_pace(host_key(queue), job.start_delay)
    local finding = host_finding_of(job, queue)
    due = finding and serve_unpaced(job, queue, room, nil, finding) or serve_paced(job, queue, room, waiting, host)
  end
  if due and call('EXISTS', key) == 1 then
    assign(job, queue, due)
  else
    call('ZREM', job.key .. ':warm:' .. request.node, queue)
  end
end

-- Moves the tasks that are due by `until_` from a sorted set back to their queues.
local function requeue_due(job, later, until_)
  for _, entry in ipairs(call('ZRANGEBYSCORE', later, '-inf', until_, 'LIMIT', 0, 200)) do
    local queue, task = string.match(entry, '^(%S+) (.*)')
    call('ZREM', later, entry)
    if call('LPUSH', queue_key(job, queue), task) == 1 then assign(job, queue, now) end
  end
end

-- Takes over the queues that another node is late for, because it is overloaded or gone.
local function take_over(job)
  local peer = call('SRANDMEMBER', job.key .. ':nodes')
  if not peer or peer == request.node then return end
  local warm, is_alive = job.key .. ':warm:' .. peer, call('ZSCORE', NODES, peer)
  -- All of a dead node's queues. Of a live one's, those this late; later while unstarted queues are left to take.
  local lateness = not is_alive and -1e9 or call('EXISTS', job.fresh) == 1 and 1.0 or 0.2
  local late = call('ZRANGEBYSCORE', warm, '-inf', now - lateness, 'LIMIT', 0, is_alive and 20 or 200)
  for _, queue in ipairs(late) do
    call('ZREM', warm, queue)
    assign(job, queue, now)
  end
  if not is_alive and #late == 0 then call('SREM', job.key .. ':nodes', peer) end
end

local function first_due(key)
  return tonumber(call('ZRANGE', key, 0, 0, 'WITHSCORES')[2]) or math.huge
end

-- This node's queues that are due. Where it may not get to them all, the longest come first.
local function due_queues(job, warm, room)
  local queues = call('ZRANGEBYSCORE', warm, '-inf', now, 'LIMIT', 0, QUEUES_A_CALL)
  if 2 * #queues > room then
    local lengths = {}
    for _, queue in ipairs(queues) do lengths[queue] = call('LLEN', queue_key(job, queue)) end
    table.sort(queues, function(one, other) return lengths[one] > lengths[other] end)
  end
  return queues
end

-- Leases until this call has `quota` leases in all, and returns when the job may next have something for this node.
local function claim_from(job, quota)
  if call('EXISTS', PREFIX .. 'lock:backup:' .. job.uid) == 1 then return now + 0.2 end -- see hold_job.lua
  local warm = job.key .. ':warm:' .. request.node
  requeue_due(job, job.key .. ':later', now)
  local has_more_samples = job.has_views and release_samples(job)
  if job.idle > 0 then -- if only hosts that were given up are left, their checks run now and don't delay the end
    local outstanding = call('HGET', job.key, 'outstanding') + (job.counts.outstanding or 0)
    job.is_ending = outstanding <= job.idle + (job.counts.idle or 0) or nil
    requeue_due(job, job.key .. ':watches', job.is_ending and '+inf' or now)
  end
  take_over(job)
  while free_tabs > 0 and #leases < quota do
    local task = call('LPOP', queue_key(job, RENDER))
    if not (task and lease_out(job, RENDER, task, {})) then break end
    free_tabs = free_tabs - 1
  end
  for _, queue in ipairs(due_queues(job, warm, quota - #leases)) do
    if #leases >= quota or queues_seen >= QUEUES_A_CALL then return now end
    serve(job, queue, quota)
  end
  for _ = 1, request.new_queues do
    if #leases >= quota then return now end
    local queue = call('ZPOPMAX', job.fresh)[1]
    if not queue then break end
    serve(job, queue, quota)
  end
  if has_more_samples or call('EXISTS', job.fresh) == 1 then return now end
  return math.min(first_due(warm), first_due(job.key .. ':later'))
end
