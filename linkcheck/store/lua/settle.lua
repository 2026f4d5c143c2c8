-- Part of exchange.lua: applies a worker's settlements, and what it has learned about hosts.

local function update_host(update)
  local key = PREFIX .. 'host:' .. update.key
  local row = call('HMGET', key, 'version', 'next')
  if update.version > (tonumber(row[1]) or -1) then
    call('HSET', key, 'version', update.version, 'state', update.state, 'delay', update.delay,
      'aside', update.one_at_a_time and 1 or 0, 'families', update.groups or '', 'most_open', update.most_open or 0)
    call('EXPIRE', key, update.keep)
  end
  -- A pause holds even where it comes with an outdated state.
  if update.hold_until and update.hold_until > (tonumber(row[2]) or 0) then call('HSET', key, 'next', update.hold_until) end
  if not row[1] then call('EXPIRE', key, update.keep) end
end

-- Assigns a queue to this node, which is to look at it again at `due`.
local function assign(job, queue, due)
  if not job.warm then
    job.warm = job.key .. ':warm:' .. request.node
    call('SADD', job.key .. ':nodes', request.node)
  end
  call('ZADD', job.warm, due, queue)
end

-- After one of its requests has ended: if the queue has more tasks, this node takes them from `due` on.
local function wake(job, queue, due)
  if queue ~= RENDER and call('EXISTS', queue_key(job, queue)) == 1 then
    assign(job, queue, due)
    call('ZREM', job.fresh, queue)
  end
end

-- Stores which links a crawled page has. False if the job is at its limit of pages.
local function admit_page(job, page)
  local pages = job.key .. ':pages'
  if job.most_pages and call('HEXISTS', pages, page.url) == 0 and call('HLEN', pages) >= job.most_pages then
    set_flag(job, 'met_page_limit')
    return false
  end
  if page.record then call('HSET', pages, page.url, page.record) else call('HSETNX', pages, page.url, '[]') end
  for digest, block in pairs(page.blocks or NONE) do call('HSETNX', job.key .. ':runs', digest, block) end
  return true
end

local put_off_some = {} -- the tokens of settlements with links that were put off, though the worker did not expect it

local function store_links(job, lease, settlement)
  local page, links = settlement.page, settlement.links or NONE
  local is_first = page and call('HEXISTS', job.key .. ':pages', page.url) == 0
  if page and not admit_page(job, page) then return end
  local standing = page and standing_of(job, target_of(lease.task), page, links, is_first)
  local found_new_links = false
  for _, link in ipairs(links) do
    local is_added
    link.is_doubted = standing == 'view' or standing == 'repeat' or nil
    if not must_wait(link, standing) then
      is_added = accept_from_page(job, link)
    elseif call('HEXISTS', job.rows, link.url) == 0 then
      is_added = link.is_new
      put_off(job, link, page, standing)
      if not (link.is_suspect or link.needs_new_part) then put_off_some[#put_off_some + 1] = settlement.token end
    end
    found_new_links = (is_added and not link.pattern and not link.finding) or found_new_links
  end
  -- A page that leads to something new raises its pattern's budget; see `within_budget`.
  if found_new_links and page and page.pattern then call('HINCRBY', job.key .. ':patterns', '+' .. page.pattern, 1) end
end

-- A fault that was found by way of a view is kept back, until the final step knows whether content links to it too.
local function store_row(job, queue, row)
  local doubted = job.key .. ':doubted'
  if job.is_scheduled and (row.verdict == 'broken' or row.verdict == 'unreachable') then
    call('HSET', job.key .. ':failed_on', row.url, request.node)
  end
  local is_a_fault = job.has_views and row.verdict ~= 'ok' and row.verdict ~= 'skipped' and queue ~= '~closing'
  if is_a_fault and call('HEXISTS', doubted, row.url) == 1 then
    call('HSET', doubted, row.url, row.finding)
  else
    record(job, row.url, row.verdict, row.finding)
    if is_a_fault and row.verdict == 'broken' then reward(job, row.url) end
  end
end

local function store_findings(job, lease, settlement)
  local queue = lease.queue
  for _, row in ipairs(settlement.rows or NONE) do store_row(job, queue, row) end
  store_links(job, lease, settlement)
  for _, helper in ipairs(settlement.helpers or NONE) do start_helper(job, helper) end
  for _, part in ipairs({ 'anchors', 'fingerprints', 'former', 'held', 'intranet', 'scripted', 'unread', 'notices',
    'limits' }) do
    for name, value in pairs(settlement[part] or NONE) do call('HSET', job.key .. ':' .. part, name, value) end
  end
  if settlement.limits then set_flag(job, 'has_limits') end
  if settlement.final_task then call('HSET', job.key, 'closing_task', settlement.final_task) end
  for fact, value in pairs(settlement.facts or NONE) do -- the tasks that waited for it can now go on
    call('HSET', job.key .. ':facts', fact, value)
    local waiting = call('LLEN', queue_key(job, '~' .. fact))
    if waiting > 0 then assign(job, '~' .. fact, now) end
    if is_host_check(fact) then count(job, 'idle', -1 - waiting) end
  end
  for label, bytes in pairs(settlement.proxy_bytes or NONE) do call('HINCRBY', job.key .. ':proxy_bytes', label, bytes) end
  if settlement.incomplete then set_flag(job, 'incomplete') end
  if settlement.is_intranet then set_flag(job, 'is_intranet') end
  if settlement.host_finding then
    call('HSET', job.key .. ':closed', queue, settlement.host_finding.expires .. ' ' .. settlement.host_finding.finding)
    set_flag(job, 'has_closed')
  end
end

-- Puts a task that is not finished where it waits: for a fact, a browser, its backoff, or a host's next turn.
local function requeue(job, lease, next_step)
  local task = pack_task(next_step.target, next_step.state)
  if next_step.awaits then
    local queue = '~' .. next_step.awaits.fact
    call('RPUSH', queue_key(job, queue), task)
    if start_helper(job, next_step.awaits) ~= '' then
      assign(job, queue, now)
    elseif is_host_check(next_step.awaits.fact) then
      count(job, 'idle', 1)
    end
  elseif next_step.queue == RENDER then
    push(job, RENDER, task)
  elseif next_step.wait then
    call('ZADD', job.key .. (next_step.is_host_check and ':watches' or ':later'), now + next_step.wait, next_step.queue .. ' ' .. task)
  elseif next_step.queue == lease.queue then
    call(next_step.goes_last and 'RPUSH' or 'LPUSH', queue_key(job, next_step.queue), task)
  else
    -- A redirect goes to the front of the new host's queue, so that begun work is finished first.
    call('LPUSH', queue_key(job, next_step.queue), task)
    assign(job, next_step.queue, now)
  end
end

-- The host has answered, so its next request need not wait until a busy worker has judged the page.
local function answered(token)
  local lease = read_lease(request.node, token)
  if not lease then return end
  local due, job = free_slot(lease), load_job(lease.job)
  lease.paced = nil
  write_lease(token, lease)
  if job then wake(job, lease.queue, due) end
end

-- Applies one settlement, and releases its lease. False if the lease is no longer this node's: then nothing is stored.
local function settle(settlement)
  local lease = read_lease(request.node, settlement.token)
  if not lease then return false end
  local job = load_job(lease.job)
  if job then store_findings(job, lease, settlement) end
  if settlement.partial then return true end
  local due = free_slot(lease)
  if job and settlement.requeue then requeue(job, lease, settlement.requeue) end
  -- The lease goes last, so that after an error above the worker can settle it again.
  call('HDEL', leases_key(request.node), settlement.token)
  if not job then return true end
  if not settlement.requeue and not lease.is_permit then count(job, 'outstanding', -1) end
  wake(job, lease.queue, settlement.host_finding and now or due)
  return true
end
