-- Shared part: hosts and host groups. A script reads each once, changes it in memory, and writes it once.
--
-- A host's hash has its `state`, which only workers read, and its `pace`, which is these values in binary:
--   from its state  `version`, `delay`, `most_open`, `one_at_a_time` (1 or 0), and `groups` (their names)
--   next, last      the times of its next and last request
--   gap             the mean time between its requests; 0 before the first
--   open            how many of its requests are open
--   job             the job that it served last
--   turn            the job that is next, until `turn_until`
--   ticket          a group's last booked turn
--   expires         when the hash does

local PACE = '<ddi4Bsdddi4ssddd'
local NO_DELAY = -1 -- no worker has reported one
local NEW_PACE = struct.pack(PACE, -1, NO_DELAY, 0, 0, '', 0, 0, 0, 0, '', '', 0, 0, 0)
local HOST_KEPT = 3600
local EXPIRY_SLACK = 60 -- seconds; an expiry is not moved by less

local hosts = {}
local changed_hosts, new_states, new_lives = {}, {}, {} -- each by host

-- Formats 1 and 2 have a field for each value.
local function earlier_pace(key)
  local row = call('HMGET', key, 'version', 'delay', 'most_open', 'aside', 'families', 'next', 'last', 'gap', 'open')
  return struct.pack(PACE, row[1] or -1, row[2] or NO_DELAY, row[3] or 0, row[4] or 0, row[5] or '', row[6] or 0,
    row[7] or 0, row[8] or 0, row[9] or 0, '', '', 0, 0, now + call('TTL', key))
end

-- Has `write_hosts` store the host. `kept` is the seconds until it expires, where that is to change.
local function save_host(host, kept)
  changed_hosts[host] = true
  kept = kept or (host.expires == 0 and HOST_KEPT)
  if kept and math.abs(now + kept - host.expires) > EXPIRY_SLACK then host.expires, new_lives[host] = now + kept, kept end
end

local function load_host(name)
  if hosts[name] then return hosts[name] end
  local key = PREFIX .. 'host:' .. name
  local row = redis.call('HMGET', key, 'pace', 'state', 'next')
  local version, delay, most_open, one_at_a_time, groups, next_, last, gap, open, job, turn, turn_until, ticket, expires =
    struct.unpack(PACE, row[1] or ((row[2] or row[3]) and earlier_pace(key)) or NEW_PACE)
  local host = {
    key = key, state = row[2] or nil, version = version, delay = delay, most_open = most_open,
    one_at_a_time = one_at_a_time, groups = groups, next = next_, last = last, gap = gap, open = open, job = job,
    turn = turn, turn_until = turn_until, ticket = ticket, expires = expires,
  }
  if last - now > CLOCK_SLACK then -- Redis's clock has been set back, so move the host's times back too
    host.next, host.last, host.turn_until, host.ticket = next_ - (last - now), now, 0, 0
    save_host(host)
  end
  hosts[name] = host
  return host
end

local function host_of(queue)
  return load_host(string.match(queue, '//(.*)'))
end

-- Takes in the fields of a HostUpdate: what a worker has learned about a host.
local function update_host(name, version, state, delay, kept, one_at_a_time, groups, hold_until, most_open)
  local host = load_host(name)
  local is_newer = version > host.version
  if is_newer then
    host.version, host.state, host.delay, host.groups = version, state, delay, groups or ''
    host.one_at_a_time, host.most_open = one_at_a_time and 1 or 0, most_open
    new_states[host] = true
  end
  -- A pause holds even where it comes with an outdated state.
  if hold_until then host.next = math.max(host.next, hold_until) end
  if is_newer or hold_until then save_host(host, is_newer and kept) end
end

local function write_hosts()
  for host in pairs(changed_hosts) do
    local pace = struct.pack(PACE, host.version, host.delay, host.most_open, host.one_at_a_time, host.groups,
      host.next, host.last, host.gap, host.open, host.job, host.turn, host.turn_until, host.ticket, host.expires)
    if new_states[host] then
      redis.call('HSET', host.key, 'pace', pace, 'state', host.state)
    else
      redis.call('HSET', host.key, 'pace', pace)
    end
    if new_lives[host] then redis.call('EXPIRE', host.key, whole(new_lives[host])) end
  end
end

-- `with_counts`, for work that changes hosts.
local function with_hosts(work)
  with_counts(function() finally(work, write_hosts) end)
end
