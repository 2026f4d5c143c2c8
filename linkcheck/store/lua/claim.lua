-- Handing out tasks that may start now. This only enforces the delays that the workers have computed.
--
-- takes  from common: PREFIX, NODES, RENDER, CLOCK_SLACK, call, request, now, queue_of
--        from leases: HOST_KEPT, leases_of, host_key; from settle: keep_warm
-- gives  claims, facts, first_due, grant, claim_from

local SUSPECT = 2 -- strikes from which a task runs with no other suspect on its node, to find the guilty one
local LANES_A_CALL = 400
local FULL_HOST_POLL = 1.0 -- a release wakes the lane sooner, unless it is another lane's
local SHORT_QUEUE, SHORT_QUEUE_PATIENCE = 5, 0.5 -- a short queue is worth a second connection only on a slow host
local CATCH_UP = 0.1 -- so much lateness is made up for, or a busy worker could never reach a host's rate
local TICKET_HORIZON = 3.0

local claims, facts = {}, {}
local lanes_seen = 0
local holds_suspect = request.holds_suspect
local free_tabs = request.free_tabs or 0

local function lease_out(job, lane, task, claim)
  if tonumber(string.sub(task, 1, 1)) >= SUSPECT then
    if holds_suspect then
      if lane == RENDER then
        call('RPUSH', queue_of(job, lane), task)
      else
        call('ZADD', job.key .. ':later', now + 0.1, lane .. ' ' .. task)
      end
      return false
    end
    holds_suspect = true
  end
  claim.token, claim.job, claim.lane, claim.task = request.first_token + #claims, job.uid, lane, task
  claim.job_is_ending = job.is_ending
  if job.has_spellings then
    claim.spellings = call('HGET', job.key .. ':spellings', string.match(task, '^.([^\n]*)')) or nil
  end
  call('HSET', leases_of(request.node), claim.token,
    cmsgpack.pack({ job = job.uid, lane = lane, task = task, paced = claim.paced, is_permit = claim.is_permit }))
  claims[#claims + 1] = claim
  return true
end

-- For tasks that need no request: those that waited for a fact, and those whose host has been given up.
local function serve_unpaced(job, lane, room, fact, closed)
  if fact and not facts[job.uid .. fact] then
    facts[job.uid .. fact] = { job.uid, fact, call('HGET', job.key .. ':facts', fact) or '' }
  end
  for _, task in ipairs(call('LPOP', queue_of(job, lane), math.min(room, 50))) do
    lease_out(job, lane, task, { closed = closed })
  end
  return now
end

local function closure(text)
  if not text then return nil end
  local until_, finding = string.match(text, '^(%S+) (.*)')
  return tonumber(until_) > now and finding or nil
end

-- The job's own least delay and most open requests for a host: its rule, or that of a `*.domain` above it.
local function limits(job, lane)
  local name = job.has_limits and string.gsub(string.match(lane, '//(.*)'), ':%d+$', '')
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

local function read_pace(key, start_delay)
  local row = call('HMGET', key, 'next', 'delay', 'last', 'gap', 'state', 'open', 'aside', 'families', 'job',
    'turn', 'turn_until', 'ticket', 'most_open')
  local step_back = (tonumber(row[3]) or 0) - now
  if step_back > CLOCK_SLACK then -- Redis's clock has been set back, and the host's times go with it
    row[1], row[3], row[11], row[12] = row[1] - step_back, now, 0, 0
    call('HSET', key, 'next', row[1], 'last', now, 'turn_until', 0, 'ticket', 0)
  end
  return {
    key = key, is_new = not row[1], next = tonumber(row[1]) or 0, delay = tonumber(row[2]) or start_delay,
    last = tonumber(row[3]) or 0, gap = tonumber(row[4]), state = row[5] or nil, open = tonumber(row[6]) or 0,
    aside = row[7] == '1', families = row[8] or '', job = row[9],
    turn = (tonumber(row[11]) or 0) > now and row[10] or nil, ticket = tonumber(row[12]) or 0,
    most_open = tonumber(row[13]) or 0,
  }
end

-- Books one request, and measures the rate that is really reached, pauses aside.
local function spend(pace)
  local idle = now - pace.last
  pace.gap = pace.gap or pace.delay
  if idle < math.max(2 * pace.delay, 0.9) then pace.gap = 0.9 * pace.gap + 0.1 * idle end
  local catches_up = pace.delay < 0.5 and now - pace.next < CATCH_UP
  pace.next, pace.last = (catches_up and pace.next or now) + pace.delay, now
  return 1 / math.max(pace.gap, 1e-5)
end

-- A share from 0 to 1 that differs from lane to lane. Not math.random, which Redis 6 seeds alike for every call.
local function spread()
  return (now * 7919 + lanes_seen * 0.618) % 1
end

-- When a host may next try for its family's allowance. Tickets keep hundreds of hosts from all trying at once.
local function ticket(family)
  local time = math.max(family.ticket + family.delay, family.next)
  if time - math.max(now, family.next) > TICKET_HORIZON then
    return math.max(now, family.next) + TICKET_HORIZON * (0.5 + spread())
  end
  call('HSET', family.key, 'ticket', time)
  return time
end

-- When the host could take another request of this job.
local function host_due(job, host, most_open, waiting)
  local due = host.next
  if host.open >= (host.aside and 1 or most_open) then
    due = math.max(due, now + (host.job == job.uid and FULL_HOST_POLL or 0.1))
  elseif host.open > 0 and waiting < SHORT_QUEUE * host.open and host.job == job.uid then
    due = math.max(due, host.last + SHORT_QUEUE_PATIENCE)
  end
  -- Jobs that want the same host take turns.
  if host.turn and host.turn ~= job.uid then return math.max(due, now + 0.05) end
  if due > now and host.job and host.job ~= job.uid then call('HSET', host.key, 'turn', job.uid, 'turn_until', due + 0.5) end
  return due
end

local function start_request(job, lane, host, families, permit)
  -- A host that is put aside is tried with the URLs that have not failed yet.
  local task = permit or call(host.aside and 'RPOP' or 'LPOP', queue_of(job, lane))
  local claim = { paced = true, host_state = host.state, is_permit = permit and true }
  if not lease_out(job, lane, task, claim) then return end
  claim.rate, claim.in_parallel = spend(host), host.open > 0 or nil
  host.open, host.job = host.open + 1, job.uid
  call('HSET', host.key, 'next', host.next, 'last', now, 'gap', host.gap, 'open', host.open, 'job', job.uid)
  if host.turn then
    host.turn = nil
    call('HDEL', host.key, 'turn', 'turn_until')
  end
  if host.is_new then call('EXPIRE', host.key, HOST_KEPT) end
  for n, family in ipairs(families) do
    claim.families = claim.families or {}
    claim.families[n] = { key = family.name, state = family.state, rate = spend(family) }
    call('HSET', family.key, 'next', family.next, 'last', now, 'gap', family.gap)
    if family.is_new then call('EXPIRE', family.key, HOST_KEPT) end
  end
end

local function serve_paced(job, lane, room, waiting, host, permit)
  local least_delay, most_open = limits(job, lane)
  host.delay = math.max(host.delay, least_delay)
  if host.most_open > 0 then most_open = math.min(most_open, host.most_open) end
  local families
  for left = waiting, math.max(waiting - room + 1, 1), -1 do
    local due = host_due(job, host, most_open, left)
    if due > now then return due end
    if not families then
      families = {}
      for name in string.gmatch(host.families, '%S+') do
        local family = read_pace(PREFIX .. 'host:' .. name, job.start_delay / 2)
        family.name = name
        families[#families + 1] = family
      end
    end
    for _, family in ipairs(families) do
      if family.next > now then return ticket(family) end
    end
    start_request(job, lane, host, families, permit)
  end
  return math.max(host.next, now)
end

local function closure_of(job, lane)
  return job.has_closed and closure(call('HGET', job.key .. ':closed', lane)) or nil
end

-- Leases a host's turn to a node for a request of its browser. Returns when to ask again, if it is not granted now.
local function grant(job, permit)
  local host = read_pace(host_key(permit.lane), job.start_delay)
  local closed = closure_of(job, permit.lane)
  if closed then
    lease_out(job, permit.lane, permit.task, { closed = closed, is_permit = true })
    return now
  end
  -- As for a long queue, since a page is waiting.
  return serve_paced(job, permit.lane, 1, 1000, host, permit.task)
end

local function serve(job, lane, quota)
  lanes_seen = lanes_seen + 1
  local queue, room, due = queue_of(job, lane), quota - #claims, nil
  local waiting = call('LLEN', queue)
  if waiting > 0 and string.sub(lane, 1, 1) == '~' then
    due = serve_unpaced(job, lane, room, string.sub(lane, 2))
  elseif waiting > 0 then
    local host = read_pace(host_key(lane), job.start_delay)
    local closed = closure_of(job, lane)
    due = closed and serve_unpaced(job, lane, room, nil, closed) or serve_paced(job, lane, room, waiting, host)
  end
  if due and call('EXISTS', queue) == 1 then
    keep_warm(job, lane, due)
  else
    call('ZREM', job.key .. ':warm:' .. request.node, lane)
  end
end

-- Moves the tasks that are due by `until_` from a sorted set back to their lanes.
local function promote(job, later, until_)
  for _, entry in ipairs(call('ZRANGEBYSCORE', later, '-inf', until_, 'LIMIT', 0, 200)) do
    local lane, task = string.match(entry, '^(%S+) (.*)')
    call('ZREM', later, entry)
    if call('LPUSH', queue_of(job, lane), task) == 1 then keep_warm(job, lane, now) end
  end
end

-- Takes over the lanes that another node is late for, because it is overloaded or gone.
local function take_over(job)
  local peer = call('SRANDMEMBER', job.key .. ':nodes')
  if not peer or peer == request.node then return end
  local warm, is_alive = job.key .. ':warm:' .. peer, call('ZSCORE', NODES, peer)
  local lateness = not is_alive and -1e9 or call('EXISTS', job.fresh) == 1 and 1.0 or 0.2
  local late = call('ZRANGEBYSCORE', warm, '-inf', now - lateness, 'LIMIT', 0, is_alive and 20 or 200)
  for _, lane in ipairs(late) do
    call('ZREM', warm, lane)
    keep_warm(job, lane, now)
  end
  if not is_alive and #late == 0 then call('SREM', job.key .. ':nodes', peer) end
end

local function first_due(key)
  return tonumber(call('ZRANGE', key, 0, 0, 'WITHSCORES')[2]) or math.huge
end

-- This node's lanes that are due. Where it may not get to them all, the longest come first.
local function due_lanes(job, warm, room)
  local lanes = call('ZRANGEBYSCORE', warm, '-inf', now, 'LIMIT', 0, LANES_A_CALL)
  if 2 * #lanes > room then
    local lengths = {}
    for _, lane in ipairs(lanes) do lengths[lane] = call('LLEN', queue_of(job, lane)) end
    table.sort(lanes, function(one, other) return lengths[one] > lengths[other] end)
  end
  return lanes
end

-- Claims until there are `quota` claims in all, and returns when the job may next have something for this node.
local function claim_from(job, quota)
  local warm = job.key .. ':warm:' .. request.node
  promote(job, job.key .. ':later', now)
  if job.idle > 0 then
    local outstanding = call('HGET', job.key, 'outstanding') + (job.counts.outstanding or 0)
    job.is_ending = outstanding <= job.idle + (job.counts.idle or 0) or nil
    promote(job, job.key .. ':watches', job.is_ending and '+inf' or now)
  end
  take_over(job)
  while free_tabs > 0 and #claims < quota do
    local task = call('LPOP', queue_of(job, RENDER))
    if not (task and lease_out(job, RENDER, task, {})) then break end
    free_tabs = free_tabs - 1
  end
  for _, lane in ipairs(due_lanes(job, warm, quota - #claims)) do
    if #claims >= quota or lanes_seen >= LANES_A_CALL then return now end
    serve(job, lane, quota)
  end
  for _ = 1, request.fresh do
    if #claims >= quota then return now end
    local lane = call('ZPOPMAX', job.fresh)[1]
    if not lane then break end
    serve(job, lane, quota)
  end
  if call('EXISTS', job.fresh) == 1 then return now end
  return math.min(first_due(warm), first_due(job.key .. ':later'))
end
