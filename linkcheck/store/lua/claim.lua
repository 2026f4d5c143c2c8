-- Part of exchange.lua: leases out the tasks that may start now. Workers compute each host's delay; this enforces it.

local SUSPECT = 2 -- a node gets only one task with so many crashes at a time, which shows which task causes them
local SUSPECT_BYTE = string.byte(SUSPECT)
local FULL_HOST_POLL = 1.0 -- seconds until a host with no free slot is looked at again, unless a slot is freed first
local SHORT_QUEUE, SHORT_QUEUE_PATIENCE = 5, 0.5 -- a short queue is worth a second connection only on a slow host
local CATCH_UP = 0.1 -- seconds of lateness that are made up for, or a busy worker could never reach a host's rate
local RESERVED_AHEAD = 3.0 -- seconds for which a host group's tickets are handed out in advance

local leases, facts = {}, {}
local queues_seen = 0
local holds_suspect = request.holds_suspect
local free_tabs = request.free_tabs or 0

-- Gives the lease to this node and returns true, or puts its task back if the node already holds a suspect.
local function lease_out(job, lease)
  if string.byte(lease.task) >= SUSPECT_BYTE then
    if holds_suspect then
      if lease.queue == RENDER then
        put(job, RENDER, lease.task)
      else
        call('ZADD', job.key .. ':later', now + 0.1, lease.queue .. ' ' .. lease.task)
      end
      return false
    end
    holds_suspect = true
  end
  lease.token, lease.job = request.first_token + #leases, job.uid
  if job.is_ending then lease.job_is_ending = true end
  if job.has_spellings then
    lease.spellings = call('HGET', job.key .. ':spellings', target_of(lease.task)) or nil
  end
  write_lease(LEASES, whole(lease.token), job.uid, lease.queue, lease.paced, lease.is_permit, lease.task)
  leases[#leases + 1] = lease
  return true
end

-- Ignores the host's rate: for tasks that waited for a fact, and those of a host that was given up. Of these, only
-- the occasional check of that host sends a request.
local function serve_unpaced(job, queue, room, fact, host_finding)
  if fact and not facts[job.uid .. fact] then
    facts[job.uid .. fact] = { job.uid, fact, get_field(job.facts, fact) or '' }
  end
  for _ = 1, math.min(room, 50, length_of(job, queue)) do
    lease_out(job, { queue = queue, task = take(job, queue), host_finding = host_finding })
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

local function delay_of(host, start_delay)
  return host.delay == NO_DELAY and start_delay or host.delay
end

-- Moves the time of the next request on by one delay. Returns the rate really reached, leaving out pauses.
local function spend(host, delay)
  local since_last = now - host.last
  if host.last == 0 then host.gap = delay end
  if since_last < 2 * delay or since_last < 0.9 then host.gap = 0.9 * host.gap + 0.1 * since_last end
  local catches_up = delay < 0.5 and now - host.next < CATCH_UP
  host.next, host.last = (catches_up and host.next or now) + delay, now
  save_host(host)
  return 1 / math.max(host.gap, 1e-5)
end

-- Jitter from 0 to 1 that differs from queue to queue. Not math.random, which Redis 6 seeds alike for every call.
local function spread()
  return (now * 7919 + queues_seen * 0.618) % 1
end

-- When a host that waits for its group's rate should ask again. Each gets its own time, or hundreds would at once.
local function next_ticket(group, delay)
  local time = math.max(group.ticket + delay, group.next)
  if time - math.max(now, group.next) > RESERVED_AHEAD then
    return math.max(now, group.next) + RESERVED_AHEAD * (0.5 + spread())
  end
  group.ticket = time
  save_host(group)
  return time
end

-- When the host could take another request of this job.
local function host_due(job, host, most_open, waiting)
  local due = host.next
  if host.open >= (host.one_at_a_time == 1 and 1 or most_open) then
    due = math.max(due, now + (host.job == job.uid and FULL_HOST_POLL or 0.1))
  elseif host.open > 0 and waiting < SHORT_QUEUE * host.open and host.job == job.uid then
    due = math.max(due, host.last + SHORT_QUEUE_PATIENCE)
  end
  -- Jobs that want the same host take turns: one that has to wait books the next request for itself.
  if host.turn_until > now and host.turn ~= job.uid then return math.max(due, now + 0.05) end
  if due > now and host.job ~= '' and host.job ~= job.uid then
    host.turn, host.turn_until = job.uid, due + 0.5
    save_host(host)
  end
  return due
end

local function group_delay(job, group)
  return delay_of(group, job.start_delay / 2)
end

local function groups_of(host)
  if host.groups == '' then return NONE end
  local names = {}
  for name in string.gmatch(host.groups, '%S+') do names[#names + 1] = name end
  return names
end

local function start_request(job, queue, host, delay, permit, waiting)
  -- A failing host is tried from the back of its queue, where the URLs are that have not failed yet.
  local task = permit or take(job, queue, host.one_at_a_time == 1)
  local lease = { -- with room for the fields that follow, since a table that grows is copied
    queue = queue, task = task, paced = true, host_state = host.state, others_waiting = waiting - 1,
    token = 0, job = '', rate = 0,
  }
  if permit then lease.is_permit = true end
  if not lease_out(job, lease) then return end
  lease.rate = spend(host, delay)
  if host.open > 0 then lease.in_parallel = true end
  host.open, host.job, host.turn, host.turn_until = host.open + 1, job.uid, '', 0
  local groups = groups_of(host)
  for n = 1, #groups do
    local group = load_host(groups[n])
    lease.groups = lease.groups or {}
    lease.groups[n] = { key = groups[n], state = group.state, rate = spend(group, group_delay(job, group)) }
  end
end

-- Leases as many of a host's tasks as its limits allow now, up to `room`. Returns when it can take the next.
local function serve_paced(job, queue, room, waiting, permit)
  local host = host_of(queue)
  local least_delay, most_open = limits(job, queue)
  local delay, groups = math.max(delay_of(host, job.start_delay), least_delay), groups_of(host)
  if host.most_open > 0 then most_open = math.min(most_open, host.most_open) end
  for left = waiting, math.max(waiting - room + 1, 1), -1 do
    local due = host_due(job, host, most_open, left)
    if due > now then return due end
    for n = 1, #groups do
      local group = load_host(groups[n])
      if group.next > now then return next_ticket(group, group_delay(job, group)) end
    end
    start_request(job, queue, host, delay, permit, left)
  end
  return math.max(host.next, now)
end

-- Lets the node's browser send one request, under the host's limits. Returns when to ask again if it must wait.
local function grant(job, permit)
  local host_finding = host_finding_of(job, permit.queue)
  if host_finding then
    lease_out(job, { queue = permit.queue, task = permit.task, host_finding = host_finding, is_permit = true })
    return now
  end
  -- It counts as a queue of 1000, so that it gets a parallel connection at once: a page is waiting.
  return serve_paced(job, permit.queue, 1, 1000, permit.task)
end

-- Leases from one queue, and assigns it to this node.
local function serve(job, queue, quota)
  queues_seen = queues_seen + 1
  local room, waiting, due = quota - #leases, length_of(job, queue), now
  if waiting > 0 and string.sub(queue, 1, 1) == '~' then
    due = serve_unpaced(job, queue, room, string.sub(queue, 2))
  elseif waiting > 0 then
    local finding = host_finding_of(job, queue)
    due = finding and serve_unpaced(job, queue, room, nil, finding) or serve_paced(job, queue, room, waiting)
  end
  assign(job, queue, due)
end

-- Moves the tasks that are due by `until_` from a sorted set back to their queues.
local function requeue_due(job, later, until_)
  for _, entry in ipairs(call('ZRANGEBYSCORE', later, '-inf', until_, 'LIMIT', '0', '200')) do
    local queue, task = string.match(entry, '^(%S+) (.*)')
    if put(job, queue, task, true) == 1 then assign(job, queue, now) end
    gather('ZREM', later, entry)
  end
end

-- Leases until this call has `quota` leases in all, and returns when the job may next have something for this node.
local function claim_from(job, quota)
  if call('EXISTS', PREFIX .. 'lock:backup:' .. job.uid) == 1 then return now + 0.2 end -- see hold_job.lua
  requeue_due(job, job.key .. ':later', now)
  local has_more_samples = job.has_views and release_samples(job)
  if job.idle > 0 then -- if only hosts that were given up are left, their checks run now and don't delay the end
    local outstanding = call('HGET', job.key, 'outstanding') + (job.counts.outstanding or 0)
    job.is_ending = outstanding <= job.idle + (job.counts.idle or 0) or nil
    requeue_due(job, job.key .. ':watches', job.is_ending and '+inf' or now)
  end
  take_over(job)
  while free_tabs > 0 and #leases < quota and length_of(job, RENDER) > 0 do
    if not lease_out(job, { queue = RENDER, task = take(job, RENDER) }) then break end
    free_tabs = free_tabs - 1
  end
  local queues, has_more = due_queues(job, quota - #leases)
  for n = 1, #queues do
    if #leases >= quota or queues_seen >= QUEUES_A_CALL then return now end
    serve(job, queues[n], quota)
  end
  if has_more or #leases >= quota then return now end
  -- One more than may be started, which tells whether any are left.
  for n, queue in ipairs(call('ZREVRANGE', job.fresh, '0', whole(request.new_queues))) do
    if #leases >= quota or n > request.new_queues then return now end
    serve(job, queue, quota)
    gather('ZREM', job.fresh, queue)
  end
  if has_more_samples then return now end
  return math.min(first_assigned(job), first_score(job.key .. ':later', '0'))
end
