-- Taking in what a worker did with its leases, and what it learned about hosts.
--
-- takes  from common: PREFIX, RENDER, NONE, call, request, now, open_job, count, raise_flag, queue_of, envelope, push
--        from rows: record, accept, is_watch, ask; from leases: leases_of, free_slot
-- gives  update_host, keep_warm, answered, settle

local function update_host(update)
  local key = PREFIX .. 'host:' .. update.key
  local row = call('HMGET', key, 'version', 'next')
  if update.version > (tonumber(row[1]) or -1) then
    call('HSET', key, 'version', update.version, 'state', update.state, 'delay', update.delay,
      'aside', update.aside and 1 or 0, 'families', update.families or '', 'most_open', update.most_open or 0)
    call('EXPIRE', key, update.keep)
  end
  -- A pause holds even where it comes with an outdated state.
  if update.hold_until and update.hold_until > (tonumber(row[2]) or 0) then call('HSET', key, 'next', update.hold_until) end
  if not row[1] then call('EXPIRE', key, update.keep) end
end

-- Keeps a lane with the node that has a connection to it.
local function keep_warm(job, lane, due)
  if not job.warm then
    job.warm = job.key .. ':warm:' .. request.node
    call('SADD', job.key .. ':nodes', request.node)
  end
  call('ZADD', job.warm, due, lane)
end

local function wake(job, lane, due)
  if lane ~= RENDER and call('EXISTS', queue_of(job, lane)) == 1 then
    keep_warm(job, lane, due)
    call('ZREM', job.fresh, lane)
  end
end

local function admit_page(job, page)
  local pages = job.key .. ':pages'
  if job.most_pages and call('HEXISTS', pages, page.url) == 0 and call('HLEN', pages) >= job.most_pages then
    raise_flag(job, 'met_page_limit')
    return false
  end
  if page.record then call('HSET', pages, page.url, page.record) else call('HSETNX', pages, page.url, '[]') end
  for digest, run in pairs(page.runs or NONE) do call('HSETNX', job.key .. ':runs', digest, run) end
  return true
end

local function take_links(job, settlement)
  local page = settlement.page
  if page and not admit_page(job, page) then return end
  local fruitful = false
  for _, link in ipairs(settlement.links or NONE) do
    fruitful = (accept(job, link) and not link.pattern and not link.finding) or fruitful
  end
  if fruitful and page and page.pattern then call('HINCRBY', job.key .. ':patterns', '+' .. page.pattern, 1) end
end

local function take_findings(job, lane, settlement)
  for _, row in ipairs(settlement.rows or NONE) do record(job, row.url, row.verdict, row.finding) end
  take_links(job, settlement)
  for _, helper in ipairs(settlement.helpers or NONE) do ask(job, helper) end
  for target, anchors in pairs(settlement.anchors or NONE) do call('HSET', job.key .. ':anchors', target, anchors) end
  for url, finding in pairs(settlement.held or NONE) do call('HSET', job.key .. ':held', url, finding) end
  for url, task in pairs(settlement.scripted or NONE) do call('HSET', job.key .. ':scripted', url, task) end
  if settlement.closing_task then call('HSET', job.key, 'closing_task', settlement.closing_task) end
  for url, why in pairs(settlement.unread or NONE) do call('HSET', job.key .. ':unread', url, why) end
  for subject, notice in pairs(settlement.notices or NONE) do call('HSET', job.key .. ':notices', subject, notice) end
  for host, limit in pairs(settlement.limits or NONE) do
    call('HSET', job.key .. ':limits', host, limit)
    raise_flag(job, 'has_limits')
  end
  for fact, value in pairs(settlement.facts or NONE) do
    call('HSET', job.key .. ':facts', fact, value)
    local waiting = call('LLEN', queue_of(job, '~' .. fact))
    if waiting > 0 then keep_warm(job, '~' .. fact, now) end
    if is_watch(fact) then count(job, 'idle', -1 - waiting) end
  end
  for label, bytes in pairs(settlement.proxy_bytes or NONE) do call('HINCRBY', job.key .. ':proxy_bytes', label, bytes) end
  if settlement.incomplete then raise_flag(job, 'incomplete') end
  if settlement.closed then
    call('HSET', job.key .. ':closed', lane, settlement.closed.until_ .. ' ' .. settlement.closed.finding)
    raise_flag(job, 'has_closed')
  end
end

local function requeue(job, lease, onward)
  local task = envelope(onward.target, onward.state)
  if onward.awaits then
    local lane = '~' .. onward.awaits.fact
    call('RPUSH', queue_of(job, lane), task)
    if ask(job, onward.awaits) ~= '' then
      keep_warm(job, lane, now)
    elseif is_watch(onward.awaits.fact) then
      count(job, 'idle', 1)
    end
  elseif onward.lane == RENDER then
    push(job, RENDER, task)
  elseif onward.wait then
    call('ZADD', job.key .. (onward.is_watch and ':watches' or ':later'), now + onward.wait, onward.lane .. ' ' .. task)
  elseif onward.lane == lease.lane then
    call(onward.goes_last and 'RPUSH' or 'LPUSH', queue_of(job, onward.lane), task)
  else
    -- Work that has begun goes before work that has not.
    call('LPUSH', queue_of(job, onward.lane), task)
    keep_warm(job, onward.lane, now)
  end
end

-- The host has answered, so its next request need not wait until a busy worker has judged the page.
local function answered(token)
  local packed = call('HGET', leases_of(request.node), token)
  if not packed then return end
  local lease = cmsgpack.unpack(packed)
  local due, job = free_slot(lease), open_job(lease.job)
  lease.paced = nil
  call('HSET', leases_of(request.node), token, cmsgpack.pack(lease))
  if job then wake(job, lease.lane, due) end
end

-- Returns false where the lease is no longer this node's, and the settlement is dropped.
local function settle(settlement)
  local packed = call('HGET', leases_of(request.node), settlement.token)
  if not packed then return false end
  local lease = cmsgpack.unpack(packed)
  local job = open_job(lease.job)
  if job then take_findings(job, lease.lane, settlement) end
  if settlement.partial then return true end
  local due = free_slot(lease)
  if job and settlement.onward then requeue(job, lease, settlement.onward) end
  -- The lease goes last, so that after an error above the worker can settle it again.
  call('HDEL', leases_of(request.node), settlement.token)
  if not job then return true end
  if not settlement.onward and not lease.is_permit then count(job, 'outstanding', -1) end
  wake(job, lease.lane, settlement.closed and now or due)
  return true
end
