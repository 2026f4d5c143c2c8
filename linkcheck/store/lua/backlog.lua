-- The hosts for which a job has most URLs queued, out of a bounded sample.
--
-- job
-- returns  a list of {lane, queued, state, gap}
-- takes    from common: PREFIX, call, request

local AWAITS_A_FACT = '~'
local key = PREFIX .. 'job:' .. request.job
local nodes = call('SRANDMEMBER', key .. ':nodes', 20)
local lanes, seen = {}, {}

local function look_at(found)
  for _, lane in ipairs(found) do
    if not seen[lane] and string.sub(lane, 1, 1) ~= AWAITS_A_FACT then
      seen[lane] = true
      lanes[#lanes + 1] = { lane = lane, queued = call('LLEN', key .. ':queue:' .. lane) }
    end
  end
end

look_at(call('ZREVRANGE', key .. ':fresh', 0, 9))
for _, node in ipairs(nodes) do look_at(call('ZRANGE', key .. ':warm:' .. node, 0, math.ceil(800 / #nodes))) end
table.sort(lanes, function(one, other) return one.queued > other.queued end)

local longest = {}
for n = 1, math.min(#lanes, 20) do
  local row = call('HMGET', PREFIX .. 'host:' .. string.match(lanes[n].lane, '//(.*)'), 'state', 'gap')
  lanes[n].state, lanes[n].gap = row[1] or nil, tonumber(row[2])
  longest[n] = lanes[n]
end
return cmsgpack.pack(longest)
