-- A worker's one round trip: renews its leases, reaps a dead node's, settles, and claims.
--
-- node, lease_seconds
-- held         after a lost connection, the tokens that the node knows of; its other leases are returned
-- hosts        updates of host states
-- answered     tokens whose request is over, though they may not be settled yet
-- settlements  what became of leases
-- job          the one job to work on; without it, all, least recently served first
-- want, fresh  the most tasks to claim, and the most lanes to open for each job
-- first_token, holds_suspect
-- returns      {now, due, claims, facts, dropped, job_is_over}

local JOBS_A_CALL = 16

call('ZREM', NODES, request.node) -- first, since a full Redis lets a script go on once it has removed something
call('ZADD', NODES, now + request.lease_seconds, request.node)
local dead = call('ZRANGEBYSCORE', NODES, '-inf', now, 'LIMIT', 0, 1)[1]
if dead then dismiss(dead, true) end

if request.held then
  local held = {}
  for _, token in ipairs(request.held) do held[tostring(token)] = true end
  for _, token in ipairs(call('HKEYS', leases_of(request.node))) do
    if not held[token] then give_back(request.node, token, false) end
  end
end

local dropped = {}
for _, update in ipairs(request.hosts or NONE) do update_host(update) end
for _, settlement in ipairs(request.settlements or NONE) do
  if not settle(settlement) then dropped[#dropped + 1] = settlement.token end
end
for _, token in ipairs(request.answered or NONE) do answered(token) end

local due = now + 60
if request.want > 0 then
  local uids = request.job and { request.job } or call('ZRANGE', ACTIVE, 0, JOBS_A_CALL - 1)
  for n, uid in ipairs(uids) do
    local job = open_job(uid)
    if #claims >= request.want then
      due = now
    elseif job and job.state == 'running' then
      local share = math.ceil((request.want - #claims) / (#uids - n + 1))
      due = math.min(due, claim_from(job, #claims + share))
      if #uids > 1 then call('ZADD', ACTIVE, 'XX', now + n * 1e-6, uid) end
    end
  end
  if #uids == JOBS_A_CALL then due = now end
end
close_jobs()

local fact_list = {}
for _, fact in pairs(facts) do fact_list[#fact_list + 1] = fact end
local only = request.job and open_job(request.job)
return cmsgpack.pack({
  now = now, due = due, claims = claims, facts = fact_list, dropped = dropped,
  job_is_over = request.job and not (only and only.state == 'running') or false,
})
