-- Part of exchange.lua: applies a worker's settlements.

local LEASES = leases_key(request.node)
-- The fields of a settlement that are merged into the job's hash of that name.
local IS_MERGED = { anchors = true, fingerprints = true, former = true, held = true, intranet = true, scripted = true,
  unread = true, notices = true, limits = true }

-- Stores which links a crawled page has. False if the job is at its limit of pages.
local function admit_page(job, page)
  local pages = job.key .. ':pages'
  if job.most_pages and call('HEXISTS', pages, page.url) == 0 and call('HLEN', pages) >= job.most_pages then
    set_flag(job, 'met_page_limit')
    return false
  end
  if page.record then call('HSET', pages, page.url, page.record) else call('HSETNX', pages, page.url, '[]') end
  for digest, block in pairs(page.blocks or NONE) do gather('HSET', job.key .. ':runs', digest, block) end
  return true
end

local put_off_some = {} -- the tokens of settlements with links that were put off, though the worker did not expect it

local function store_links(job, task, settlement)
  local page, links = settlement.page, settlement.links or NONE
  local is_first = page and call('HEXISTS', job.key .. ':pages', page.url) == 0
  if page and not admit_page(job, page) then return end
  local standing = page and standing_of(job, target_of(task), page, links, is_first)
  local found_new_links = false
  read_rows(job, links)
  for _, link in ipairs(links) do
    local is_added
    link.is_doubted = standing == 'view' or standing == 'repeat' or nil
    if not must_wait(link, standing) then
      is_added = accept_from_page(job, link)
    elseif not get_field(job.rows, link.url) then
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
local function store_row(job, queue, url, verdict, finding)
  if job.is_scheduled and (verdict == 'broken' or verdict == 'unreachable') then
    call('HSET', job.key .. ':failed_on', url, request.node)
  end
  local is_a_fault = job.has_views and verdict ~= 'ok' and verdict ~= 'skipped' and queue ~= '~closing'
  if is_a_fault and call('HEXISTS', job.key .. ':doubted', url) == 1 then
    call('HSET', job.key .. ':doubted', url, finding)
  else
    record(job, url, verdict, finding)
    if is_a_fault and verdict == 'broken' then reward(job, url) end
  end
end

-- The tasks that waited for a fact can go on once it is known.
local function store_fact(job, fact, value)
  set_field(job.facts, fact, value)
  local waiting = length_of(job, '~' .. fact)
  if waiting > 0 then assign(job, '~' .. fact, now) end
  if is_host_check(fact) then count(job, 'idle', -1 - waiting) end
end

local function store_findings(job, queue, task, settlement)
  if settlement.rows then
    read_rows(job, settlement.rows)
    for _, row in ipairs(settlement.rows) do store_row(job, queue, row.url, row.verdict, row.finding) end
  end
  if settlement.page or settlement.links then store_links(job, task, settlement) end
  if settlement.helpers then
    for _, helper in ipairs(settlement.helpers) do start_helper(job, helper) end
  end
  for part, entries in pairs(settlement) do
    if IS_MERGED[part] then
      for name, value in pairs(entries) do gather('HSET', job.key .. ':' .. part, name, value) end
    elseif part == 'facts' then
      for fact, value in pairs(entries) do store_fact(job, fact, value) end
    elseif part == 'proxy_bytes' then
      for label, bytes in pairs(entries) do call('HINCRBY', job.key .. ':proxy_bytes', label, bytes) end
    end
  end
  if settlement.limits then set_flag(job, 'has_limits') end
  if settlement.final_task then call('HSET', job.key, 'closing_task', settlement.final_task) end
  if settlement.incomplete then set_flag(job, 'incomplete') end
  if settlement.is_intranet then set_flag(job, 'is_intranet') end
  if settlement.host_finding then
    call('HSET', job.key .. ':closed', queue, settlement.host_finding.expires .. ' ' .. settlement.host_finding.finding)
    set_flag(job, 'has_closed')
  end
end

-- Puts a task that is not finished where it waits: for a fact, a browser, its backoff, or a host's next turn.
local function requeue(job, leased_from, next_step)
  local task = pack_task(next_step.target, next_step.state)
  if next_step.awaits then
    local queue = '~' .. next_step.awaits.fact
    put(job, queue, task)
    if start_helper(job, next_step.awaits) ~= '' then
      assign(job, queue, now)
    elseif is_host_check(next_step.awaits.fact) then
      count(job, 'idle', 1)
    end
  elseif next_step.queue == RENDER then
    push(job, RENDER, task)
  elseif next_step.wait then
    call('ZADD', job.key .. (next_step.is_host_check and ':watches' or ':later'), now + next_step.wait, next_step.queue .. ' ' .. task)
  elseif next_step.queue == leased_from then
    put(job, next_step.queue, task, not next_step.goes_last)
  else
    -- A redirect goes to the front of the new host's queue, so that begun work is finished first.
    put(job, next_step.queue, task, true)
    assign(job, next_step.queue, now)
  end
end

-- The host has answered, so its next request need not wait until a busy worker has judged the page.
local function answered(token)
  local uid, queue, is_paced, is_permit, task = read_lease(LEASES, token, true)
  if not uid then return end
  local due, job = free_slot(queue, is_paced), load_job(uid)
  write_lease(LEASES, token, uid, queue, false, is_permit, task)
  if job then wake(job, queue, due) end
end

local dropped = {} -- the tokens of settlements whose lease is no longer this node's. Nothing of them is stored

-- A settlement's last step, so that after an error in an earlier one the worker can settle it again.
local function release(token, job, queue, is_paced, ends_task)
  local due = free_slot(queue, is_paced)
  set_field(LEASES, token, false)
  if not job then return end
  if ends_task then count(job, 'outstanding', -1) end
  wake(job, queue, due)
end

local function settle(settlement, token)
  local uid, queue, is_paced, is_permit, task = read_lease(LEASES, token, settlement.page)
  if not uid then return table.insert(dropped, settlement.token) end
  local job = load_job(uid)
  if job then store_findings(job, queue, task, settlement) end
  if settlement.partial then return end
  if job and settlement.requeue then requeue(job, queue, settlement.requeue) end
  release(token, job, queue, is_paced, not (settlement.requeue or is_permit))
end

-- The same for a settlement that is only a result.
local function settle_result(token, url, verdict, finding, fingerprint)
  local uid, queue, is_paced, is_permit = read_lease(LEASES, token)
  if not uid then return table.insert(dropped, tonumber(token)) end
  local job = load_job(uid)
  if job then
    store_row(job, queue, url, verdict, finding)
    if fingerprint then gather('HSET', job.key .. ':fingerprints', url, fingerprint) end
  end
  release(token, job, queue, is_paced, not is_permit)
end

-- Results come last, since one may be the last part of a settlement.
local function settle_all(settlements, results)
  local tokens, urls = {}, {}
  for_records(results, function(token, url) tokens[#tokens + 1], urls[#urls + 1] = token, url end)
  for n = 1, #settlements do tokens[#urls + n] = whole(settlements[n].token) end
  read_ahead(LEASES, tokens)
  for n = 1, #settlements do settle(settlements[n], tokens[#urls + n]) end
  -- Most are of one job. The rows of any other are read one by one.
  local uid = urls[1] and read_lease(LEASES, tokens[1])
  if uid and load_job(uid) then read_ahead(load_job(uid).rows, urls) end
  for_records(results, settle_result)
end
