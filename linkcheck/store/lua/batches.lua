-- Part of every script: fewer calls to Redis. A call costs several times as much as one more field in it, so writes to
-- one key are gathered, and a hash's fields can be read ahead. A script that gathers writes runs in `with_counts`.

local MOST_ARGUMENTS = 1000 -- Lua can't pass more than a few thousand

local gathered = {} -- by key: a command that has not been sent yet, with its arguments
local hashes = {} -- by key: the fields that this script has read or written. False is for one that does not exist

-- Redis turns a number into text far more slowly than this does.
local function whole(number)
  return string.format('%d', number)
end

-- Calls `each` with the fields of each record in a flat list; see `flat` in messages.py.
local function for_records(list, each)
  local width = list[1]
  for at = 3, 2 + width * list[2], width do each(unpack(list, at, at + width - 1)) end
end

-- Runs `work`, and then `last` even if that has failed.
local function finally(work, last)
  local has_worked, failure = pcall(work)
  last()
  if not has_worked then error(failure, 0) end
end

local function send(key)
  local command = gathered[key]
  gathered[key] = nil
  redis.call(unpack(command))
end

local function send_all()
  local key = next(gathered)
  if key then finally(function() send(key) end, send_all) end
end

-- Like redis.call. It sees the writes that were gathered for its key.
local function call(name, key, ...)
  if gathered[key] then send(key) end
  return redis.call(name, key, ...)
end

-- Like `call`, for a write that takes any number of members or pairs, and whose reply is not needed.
local function gather(name, key, first, second)
  local command = gathered[key]
  local size = command and #command
  if command and command[1] == name and size < MOST_ARGUMENTS then
    command[size + 1], command[size + 2] = first, second
  else
    if command then send(key) end
    gathered[key] = { name, key, first, second }
  end
end

-- The functions below remember a hash's fields, so a script must change such a hash only through them.
local function fields_of(key)
  hashes[key] = hashes[key] or {}
  return hashes[key]
end

local function read_ahead(key, names)
  local fields = fields_of(key)
  for start = 1, #names, MOST_ARGUMENTS do
    local values = call('HMGET', key, unpack(names, start, math.min(start + MOST_ARGUMENTS - 1, #names)))
    for n = 1, #values do fields[names[start + n - 1]] = values[n] end
  end
end

local function get_field(key, name)
  local fields = hashes[key] or fields_of(key)
  if fields[name] == nil then fields[name] = call('HGET', key, name) end
  return fields[name]
end

-- The value false removes the field.
local function set_field(key, name, value)
  local fields = hashes[key] or fields_of(key)
  fields[name] = value
  gather(value and 'HSET' or 'HDEL', key, name, value or nil)
end
