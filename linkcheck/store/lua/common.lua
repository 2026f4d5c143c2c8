-- Shared by every script. Each script takes one argument, a MessagePack map, and no keys, so it needs a single
-- Redis and not a cluster. The keys are described in keys.py.
--
-- gives  PREFIX, ACTIVE, NODES, RENDER, NONE, CLOCK_SLACK, call, request, now, jobs, open_job, count, raise_flag,
--        queue_of, envelope, push, with_counts

local PREFIX = 'linkcheck:'
local ACTIVE = PREFIX .. 'active'
local NODES = PREFIX .. 'nodes'
local RENDER = '~render' -- the lane of the tasks that only a node with a browser takes
local call = redis.call
local request = cmsgpack.unpack(ARGV[1])
local clock = call('TIME')
local now = clock[1] + clock[2] / 1e6
local NONE = {}
local CLOCK_SLACK = 1 -- a stored time that is further ahead than this shows that the clock has been set back

local jobs = {}

-- After the clock has been set back, what waited is due at once. Hosts still keep their pace.
local function follow_clock(key, step_back)
  call('HINCRBYFLOAT', key, 'created', -step_back)
  call('HSET', key, 'touched', now)
  local waiting = { key .. ':later', key .. ':watches' }
  for _, node in ipairs(call('SMEMBERS', key .. ':nodes')) do waiting[#waiting + 1] = key .. ':warm:' .. node end
  for _, each in ipairs(waiting) do call('ZUNIONSTORE', each, 1, each, 'WEIGHTS', 0) end
end

-- A job's settings, read once a call. Nil for a job that has been deleted.
local function open_job(uid)
  if jobs[uid] == nil then
    local key = PREFIX .. 'job:' .. uid
    local row = call('HMGET', key, 'state', 'least_delay', 'start_delay', 'most_open', 'most_pages', 'has_limits',
      'has_spellings', 'has_closed', 'has_cache', 'idle', 'touched')
    if row[1] and row[1] ~= 'done' and row[11] - now > CLOCK_SLACK then follow_clock(key, row[11] - now) end
    jobs[uid] = row[1] and {
      uid = uid, key = key, rows = key .. ':rows', fresh = key .. ':fresh', state = row[1],
      least_delay = tonumber(row[2]), start_delay = tonumber(row[3]), most_open = tonumber(row[4]),
      most_pages = tonumber(row[5]), has_limits = row[6], has_spellings = row[7], has_closed = row[8],
      has_cache = row[9], idle = tonumber(row[10]) or 0, counts = {},
    }
  end
  return jobs[uid] or nil
end

local function count(job, field, amount)
  job.counts[field] = (job.counts[field] or 0) + amount
end

local function raise_flag(job, flag)
  if not job[flag] then
    job[flag] = true
    call('HSET', job.key, flag, 1)
  end
end

local function queue_of(job, lane)
  return job.key .. ':queue:' .. lane
end

-- A task is stored as its strikes (one digit), its target, a line break and its state.
local function envelope(target, state)
  return '0' .. target .. '\n' .. (state or '')
end

-- Queues a task. A lane that was empty is scheduled nowhere, so it joins the fresh ones, longest first.
local function push(job, lane, task, at_front)
  local length = call(at_front and 'LPUSH' or 'RPUSH', queue_of(job, lane), task)
  if lane == RENDER then
    call('HSETNX', job.key .. ':facts', 'render', '-') -- a job's deletion finds the queue by this
  elseif length == 1 then
    call('ZADD', job.fresh, length, lane)
  else
    call('ZADD', job.fresh, 'XX', length, lane)
  end
end

local function finish(job)
  job.state = 'done'
  call('HSET', job.key, 'state', 'done', 'ended', now)
  call('ZREM', ACTIVE, job.uid)
  for _, node in ipairs(call('SMEMBERS', job.key .. ':nodes')) do
    call('UNLINK', job.key .. ':warm:' .. node)
  end
  for _, part in ipairs({ 'nodes', 'fresh', 'closed', 'facts', 'spellings', 'patterns', 'limits', 'cached' }) do
    call('UNLINK', job.key .. ':' .. part)
  end
  local row = call('HMGET', job.key, 'series', 'has_webhook', 'incomplete', 'unknown', 'total', 'blocked', 'ok',
    'broken', 'unreachable')
  for n = 4, #row do row[n] = tonumber(row[n]) or 0 end
  -- Against a run that saw little, every old fault would look new. `JobStatus.saw_little` has the same rule.
  local is_shut_out = row[6] > 0 and row[6] >= 9 * (row[7] + row[8] + row[9])
  local saw_enough = not row[3] and 2 * row[4] <= row[5] and not is_shut_out
  if row[1] and saw_enough then call('HSET', PREFIX .. 'series', row[1], job.uid) end
  if row[2] then call('ZADD', PREFIX .. 'webhooks', now, job.uid) end
end

-- Writes the counts that this call gathered. A job ends here, when it is sealed and nothing is outstanding.
local function close_jobs()
  for _, job in pairs(jobs) do
    if job and next(job.counts) then
      for field, amount in pairs(job.counts) do call('HINCRBY', job.key, field, amount) end
      call('HSET', job.key, 'touched', now)
      if job.state == 'running' and call('HGET', job.key, 'outstanding') == '0' then
        local closing = call('HGET', job.key, 'closing_task')
        local next_level = call('ZCARD', job.key .. ':next_level')
        if next_level > 0 then
          -- With nothing outstanding, `later` is empty.
          call('RENAME', job.key .. ':next_level', job.key .. ':later')
          call('HSET', job.key, 'outstanding', next_level)
        elseif closing then
          call('HDEL', job.key, 'closing_task')
          call('HSET', job.key, 'outstanding', 1)
          push(job, '~closing', envelope('closing', closing))
        else
          finish(job)
        end
      end
    end
  end
end

-- Runs `work`, and writes the counts even if it fails: Redis undoes nothing, and a job with wrong counts never ends.
local function with_counts(work)
  local has_worked, failure = pcall(work)
  close_jobs()
  if not has_worked then error(failure, 0) end
end
