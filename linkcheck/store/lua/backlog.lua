-- For a job's status: the hosts with the most queued URLs, out of a sample of bounded size.
--
-- job      the job's uid
-- returns  a list of {queue, queued, state, gap}; `gap` is the measured time between the host's requests

local NO_HOST = '~' -- starts the name of a queue that is no host's
local key = PREFIX .. 'job:' .. request.job
local nodes = call('SRANDMEMBER', key .. ':nodes', 20)
local queues, seen = {}, {}

local function look_at(found)
  for _, queue in ipairs(found) do
    if not seen[queue] and string.sub(queue, 1, 1) ~= NO_HOST then
      seen[queue] = true
      queues[#queues + 1] = { queue = queue, queued = call('LLEN', key .. ':queue:' .. queue) }
    end
  end
end

look_at(call('ZREVRANGE', key .. ':fresh', 0, 9))
for _, node in ipairs(nodes) do look_at(call('ZRANGE', key .. ':warm:' .. node, 0, math.ceil(800 / #nodes))) end
table.sort(queues, function(one, other) return one.queued > other.queued end)

local longest = {}
for n = 1, math.min(#queues, 20) do
  local host = host_of(queues[n].queue)
  queues[n].state, queues[n].gap = host.state, host.gap
  longest[n] = queues[n]
end
return cmsgpack.pack(longest)
