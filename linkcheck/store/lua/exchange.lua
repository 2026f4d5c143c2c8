-- A worker's one round trip. It renews the worker's leases, puts back a dead node's tasks, applies the worker's
-- settlements (settle.lua), and leases out new tasks (claim.lua).
--
-- request  `ExchangeRequest.for_script`, and it returns an ExchangeReply. messages.py explains their fields

local JOBS_A_CALL = 16
local BROWSER = PREFIX .. 'browser'
local GRACE = PREFIX .. 'grace' -- while it exists, no node is taken for dead

local function renew_leases()
  local expiry, own_expiry = now + request.lease_seconds, tonumber(call('ZSCORE', NODES, request.node))
  -- Not in every exchange, so that most of an idle worker's write nothing.
  if math.abs(expiry - (own_expiry or 0)) > request.lease_seconds / 24 then call('ZADD', NODES, expiry, request.node) end
  -- If this node is late itself, Redis may have been unreachable, so the others get time to come back.
  if own_expiry and own_expiry - now < request.lease_seconds / 4 then
    call('SET', GRACE, 1, 'PX', math.ceil(request.lease_seconds * 500)) -- half a lease, in ms
  end
end

-- Puts back the tasks of a dead node, and those that never reached this one.
local function recover_tasks()
  local dead = call('ZRANGEBYSCORE', NODES, '-inf', now, 'LIMIT', '0', '1')[1]
  if dead and call('EXISTS', GRACE) == 0 then dismiss(dead, true) end
  if not request.known then return end
  local known = {}
  for _, token in ipairs(request.known) do known[whole(token)] = true end
  for _, token in ipairs(call('HKEYS', LEASES)) do
    if not known[token] then give_back(request.node, token, false) end
  end
end

-- With more jobs than one call can look at, this sorted set has when each next has work for this node.
local due_jobs = not request.job and call('ZCARD', ACTIVE) > JOBS_A_CALL and PREFIX .. 'due:' .. request.node

-- The jobs that are due for this node, and then those that were served longest ago.
local function jobs_to_serve()
  if request.job then return { request.job } end
  local uids, is_taken = due_jobs and call('ZRANGEBYSCORE', due_jobs, '-inf', now, 'LIMIT', 0, JOBS_A_CALL - 4) or {}, {}
  for _, uid in ipairs(uids) do is_taken[uid] = true end
  for _, uid in ipairs(call('ZRANGE', ACTIVE, 0, JOBS_A_CALL - #uids - 1)) do
    if not is_taken[uid] then uids[#uids + 1] = uid end
  end
  return uids
end

local function is_left_to_others(job)
  return job.not_on and job.not_on ~= '' and string.sub(request.node, 1, #job.not_on) == job.not_on
end

local due = now + 60

local function apply_reports()
  for_records(request.hosts, update_host)
  settle_all(request.settlements, request.results)
  for _, token in ipairs(request.answered) do answered(whole(token)) end
  for uid in pairs(due_jobs and jobs or NONE) do call('ZADD', due_jobs, now, uid) end
end

local function hand_out()
  -- A node with a browser renews this key once a quarter of its life has passed.
  if request.free_tabs and call('PTTL', BROWSER) < request.lease_seconds * 750 then
    call('SET', BROWSER, 1, 'PX', math.ceil(request.lease_seconds * 1000))
  end
  for _, permit in ipairs(request.permits) do
    local job = load_job(permit.job)
    if job then due = math.min(due, grant(job, permit)) end
  end
  if request.want > 0 then
    local uids = jobs_to_serve()
    for n, uid in ipairs(uids) do
      local job = load_job(uid)
      if #leases >= request.want then
        due = now
      elseif job and job.state == 'running' then
        local share = math.ceil((request.want - #leases) / (#uids - n + 1))
        local its_due = is_left_to_others(job) and now + 1 or math.min(claim_from(job, #leases + share), now + 60)
        due = math.min(due, its_due)
        if #uids > 1 then call('ZADD', ACTIVE, 'XX', now + n * 1e-6, uid) end
        if due_jobs then call('ZADD', due_jobs, its_due, uid) end
      elseif due_jobs then
        call('ZREM', due_jobs, uid)
      end
    end
    if due_jobs then
      local has_new_job = first_score(ACTIVE, '0') == 0 -- a job starts with the score 0
      due = has_new_job and now or math.min(due, first_score(due_jobs, '0'))
    end
  end
  if due_jobs then call('EXPIRE', due_jobs, 120) end
end

write_even_if_full()
with_hosts(function()
  renew_leases()
  recover_tasks()
  finally(function()
    apply_reports()
    hand_out()
  end, function()
    for _, job in pairs(jobs) do
      if job then write_assignments(job) end
    end
  end)
end)

local fact_list = {}
for _, fact in pairs(facts) do fact_list[#fact_list + 1] = fact end
local only = request.job and load_job(request.job)
return cmsgpack.pack({
  now = now, due = due, leases = leases, facts = fact_list, dropped = dropped, put_off = put_off_some,
  job_is_over = request.job and not (only and only.state == 'running') or false,
})
