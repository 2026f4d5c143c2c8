-- The start of every script. scripts.py joins this file, any shared parts, and the script itself, so a name that a
-- file does not define comes from here or from such a part. keys.py describes the keys.
--
-- A script's one argument is a MessagePack map, `request`, whose fields its header lists. Its one declared key is the
-- prefix of all the keys that it uses, which on a cluster has their hash tag. No key has that name, so a server that is
-- moving the slot refuses the script before it starts, and not halfway. A "node" is one worker process.

local PREFIX = KEYS[1]
local ACTIVE = PREFIX .. 'active'
local NODES = PREFIX .. 'nodes'
local RENDER = '~render' -- the queue of the pages that wait for a browser
local request = cmsgpack.unpack(ARGV[1])
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
local NONE = {}
local CLOCK_SLACK = 1 -- a stored time that is further ahead than this shows that the clock has been set back

local jobs = {}

-- A Redis that is out of memory refuses a script's first write unless it is a removal, and then allows all the rest.
local function write_even_if_full()
  call('ZREM', NODES, '')
end

-- After Redis's clock has been set back, makes all of a job's waiting work due at once. Hosts' rates still hold.
local function follow_clock(key, step_back)
  call('HINCRBYFLOAT', key, 'created', -step_back)
  call('HSET', key, 'touched', now)
  local waiting = { key .. ':later', key .. ':watches' }
  for _, node in ipairs(call('SMEMBERS', key .. ':nodes')) do waiting[#waiting + 1] = key .. ':warm:' .. node end
  for _, each in ipairs(waiting) do call('ZUNIONSTORE', each, 1, each, 'WEIGHTS', 0) end
end

-- A job's settings, read once a call. Nil for a job that has been deleted.
local function load_job(uid)
  if jobs[uid] == nil then
    local key = PREFIX .. 'job:' .. uid
    local row = call('HMGET', key, 'state', 'least_delay', 'start_delay', 'most_open', 'most_pages', 'has_limits',
      'has_spellings', 'has_closed', 'has_cache', 'idle', 'touched', 'has_views', 'not_on', 'is_scheduled')
    if row[1] and row[1] ~= 'done' and row[11] - now > CLOCK_SLACK then follow_clock(key, row[11] - now) end
    jobs[uid] = row[1] and {
      uid = uid, key = key, rows = key .. ':rows', order = key .. ':order', log = key .. ':log',
      fresh = key .. ':fresh', facts = key .. ':facts', queues = key .. ':queue:', lengths = {}, assigned = {},
      state = row[1], least_delay = tonumber(row[2]), start_delay = tonumber(row[3]),
      most_open = tonumber(row[4]), most_pages = tonumber(row[5]), has_limits = row[6], has_spellings = row[7],
      has_closed = row[8], has_cache = row[9], has_views = row[12], idle = tonumber(row[10]) or 0, counts = {},
      not_on = row[13], is_scheduled = row[14],
    }
  end
  return jobs[uid] or nil
end

-- Adds to one of the job's counters. The sums are written once, by `with_counts`.
local function count(job, field, amount)
  job.counts[field] = (job.counts[field] or 0) + amount
end

local function set_flag(job, flag)
  if not job[flag] then
    job[flag] = true
    call('HSET', job.key, flag, 1)
  end
end

-- Queues are read and changed only by these three, so that a script asks for each length once.
local function length_of(job, queue)
  job.lengths[queue] = job.lengths[queue] or redis.call('LLEN', job.queues .. queue)
  return job.lengths[queue]
end

-- Returns the new length.
local function put(job, queue, task, at_front)
  job.lengths[queue] = redis.call(at_front and 'LPUSH' or 'RPUSH', job.queues .. queue, task)
  return job.lengths[queue]
end

-- The queue must not be empty.
local function take(job, queue, from_back)
  job.lengths[queue] = length_of(job, queue) - 1
  return redis.call(from_back and 'RPOP' or 'LPOP', job.queues .. queue)
end

-- A stored task: one digit for how many nodes crashed while holding it, its URL, a line break, and its state as JSON.
local function pack_task(target, state)
  return '0' .. target .. '\n' .. (state or '')
end

local function target_of(task)
  return string.match(task, '^.([^\n]*)')
end

-- Queues a task. A queue that was empty is assigned to no node, so it joins `fresh`, where the longest starts first.
local function push(job, queue, task, at_front)
  local length = put(job, queue, task, at_front)
  if queue == RENDER then
    set_field(job.facts, 'render', '-') -- so that deleting the job finds this queue
  elseif length == 1 or job.state == 'loading' then
    gather('ZADD', job.fresh, whole(length), queue)
  else
    call('ZADD', job.fresh, 'XX', whole(length), queue)
  end
end

-- Marks the job as done, frees its queues, makes it the next run's baseline, and queues what follows from it.
local function finish(job)
  job.state = 'done'
  call('HSET', job.key, 'state', 'done', 'ended', now)
  call('ZREM', ACTIVE, job.uid)
  for _, node in ipairs(call('SMEMBERS', job.key .. ':nodes')) do
    call('UNLINK', job.key .. ':warm:' .. node)
  end
  for _, part in ipairs({ 'nodes', 'fresh', 'closed', 'facts', 'spellings', 'patterns', 'limits', 'cached', 'parts',
    'texts', 'credits', 'waiting', 'samples', 'cut', 'doubted', 'former', 'intranet', 'losses' }) do
    call('UNLINK', job.key .. ':' .. part)
  end
  local row = call('HMGET', job.key, 'series', 'has_webhook', 'incomplete', 'unknown', 'total', 'blocked', 'ok',
    'broken', 'unreachable')
  for n = 4, #row do row[n] = tonumber(row[n]) or 0 end
  -- A run that saw little is no baseline: every old fault would look new. `JobStatus.saw_little` has the same rule.
  local is_shut_out = row[6] > 0 and row[6] >= 9 * (row[7] + row[8] + row[9])
  local saw_enough = not row[3] and 2 * row[4] <= row[5] and not is_shut_out
  if row[1] and saw_enough then call('HSET', PREFIX .. 'series', row[1], job.uid) end
  if row[2] then call('ZADD', PREFIX .. 'webhooks', now, job.uid) end
  if call('HEXISTS', job.key, 'needs_review') == 1 then call('ZADD', PREFIX .. 'reviews', now, job.uid) end
  call('ZADD', PREFIX .. 'unrecorded', now, job.uid)
end

-- Writes the counters. A running job with no task outstanding goes on to its next depth, its final step, or its end.
local function write_counts()
  for _, job in pairs(jobs) do
    if job and next(job.counts) then
      for field, amount in pairs(job.counts) do call('HINCRBY', job.key, field, whole(amount)) end
      call('HSET', job.key, 'touched', now)
      local is_idle = job.state == 'running' and call('HGET', job.key, 'outstanding') == '0'
      if is_idle and call('EXISTS', job.key .. ':next_samples') == 0 then
        local final_task = call('HGET', job.key, 'closing_task')
        local next_level = call('ZCARD', job.key .. ':next_level')
        if next_level > 0 then
          -- This overwrites nothing: with no task outstanding, `later` is empty.
          call('RENAME', job.key .. ':next_level', job.key .. ':later')
          call('HSET', job.key, 'outstanding', next_level)
        elseif final_task then
          call('HDEL', job.key, 'closing_task')
          call('HSET', job.key, 'outstanding', 1)
          push(job, '~closing', pack_task('closing', final_task))
        else
          finish(job)
        end
      end
    end
  end
end

-- Runs `work`, and writes what it has gathered and counted even if it fails: Redis undoes nothing, and a job with
-- wrong counts never ends.
local function with_counts(work)
  finally(function() finally(work, send_all) end, function() finally(write_counts, send_all) end)
end
