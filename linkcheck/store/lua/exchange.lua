-- A worker's one round trip: renews its leases, reaps a dead node's, settles, and claims.
--
-- node, lease_seconds
-- held         after a lost connection, the tokens that the node knows of; its other leases are returned
-- hosts        updates of host states
-- answered     tokens whose request is over, though they may not be settled yet
-- settlements  what became of leases
-- job          the one job to work on; without it, all, least recently served first
-- want, fresh  the most tasks to claim, and the most lanes to open for each job
-- free_tabs    for a node with a browser, the most pages to render
-- permits      each {job, lane, task}: a request of its browser, for which it wants the host's next turn
-- first_token, holds_suspect
-- returns      {now, due, claims, facts, dropped, job_is_over}
-- takes        from common: PREFIX, ACTIVE, NODES, NONE, call, request, now, jobs, open_job, with_counts
--              from leases: leases_of, give_back, dismiss; from settle: update_host, answered, settle
--              from claim: claims, facts, first_due, grant, claim_from

local JOBS_A_CALL = 16
local BROWSER = PREFIX .. 'browser'
local GRACE = PREFIX .. 'grace' -- while it exists, no node is taken for dead

local own_end = tonumber(call('ZSCORE', NODES, request.node))
call('ZREM', NODES, request.node) -- first, since a full Redis lets a script go on once it has removed something
call('ZADD', NODES, now + request.lease_seconds, request.node)
-- A node that is late itself shows that Redis may have been away, and so the others get time to come back.
if own_end and own_end - now < request.lease_seconds / 4 then
  call('SET', GRACE, 1, 'PX', math.ceil(request.lease_seconds * 500))
end
local dead = call('ZRANGEBYSCORE', NODES, '-inf', now, 'LIMIT', 0, 1)[1]
if dead and call('EXISTS', GRACE) == 0 then dismiss(dead, true) end

if request.held then
  local held = {}
  for _, token in ipairs(request.held) do held[tostring(token)] = true end
  for _, token in ipairs(call('HKEYS', leases_of(request.node))) do
    if not held[token] then give_back(request.node, token, false) end
  end
end

-- Where there are more jobs than one call can look at, each node notes when each of them next has work for it.
local agenda = not request.job and call('ZCARD', ACTIVE) > JOBS_A_CALL and PREFIX .. 'due:' .. request.node

-- Those that are due for this node, and then those that have gone longest without a look.
local function jobs_to_serve()
  if request.job then return { request.job } end
  local uids, is_taken = agenda and call('ZRANGEBYSCORE', agenda, '-inf', now, 'LIMIT', 0, JOBS_A_CALL - 4) or {}, {}
  for _, uid in ipairs(uids) do is_taken[uid] = true end
  for _, uid in ipairs(call('ZRANGE', ACTIVE, 0, JOBS_A_CALL - #uids - 1)) do
    if not is_taken[uid] then uids[#uids + 1] = uid end
  end
  return uids
end

local dropped, due = {}, now + 60

local function take_reports()
  for _, update in ipairs(request.hosts or NONE) do update_host(update) end
  for _, settlement in ipairs(request.settlements or NONE) do
    if not settle(settlement) then dropped[#dropped + 1] = settlement.token end
  end
  for _, token in ipairs(request.answered or NONE) do answered(token) end
  for uid in pairs(agenda and jobs or NONE) do call('ZADD', agenda, now, uid) end
end

local function hand_out()
  if request.free_tabs and call('PTTL', BROWSER) < request.lease_seconds * 750 then
    call('SET', BROWSER, 1, 'PX', math.ceil(request.lease_seconds * 1000))
  end
  for _, permit in ipairs(request.permits or NONE) do
    local job = open_job(permit.job)
    if job then due = math.min(due, grant(job, permit)) end
  end
  if request.want > 0 then
    local uids = jobs_to_serve()
    for n, uid in ipairs(uids) do
      local job = open_job(uid)
      if #claims >= request.want then
        due = now
      elseif job and job.state == 'running' then
        local share = math.ceil((request.want - #claims) / (#uids - n + 1))
        local its_due = math.min(claim_from(job, #claims + share), now + 60)
        due = math.min(due, its_due)
        if #uids > 1 then call('ZADD', ACTIVE, 'XX', now + n * 1e-6, uid) end
        if agenda then call('ZADD', agenda, its_due, uid) end
      elseif agenda then
        call('ZREM', agenda, uid)
      end
    end
    if agenda then
      local has_new_job = first_due(ACTIVE) == 0
      due = has_new_job and now or math.min(due, first_due(agenda))
    end
  end
  if agenda then call('EXPIRE', agenda, 120) end
end

with_counts(function()
  take_reports()
  hand_out()
end)

local fact_list = {}
for _, fact in pairs(facts) do fact_list[#fact_list + 1] = fact end
local only = request.job and open_job(request.job)
return cmsgpack.pack({
  now = now, due = due, claims = claims, facts = fact_list, dropped = dropped,
  job_is_over = request.job and not (only and only.state == 'running') or false,
})
