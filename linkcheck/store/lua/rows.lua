-- Accepting URLs and recording their results.
--
-- In a job's `rows`, a URL maps to '' while it waits for its result, and then to the result. A target that was
-- listed only under other spellings maps to '-'.
--
-- takes  from common: call, count, envelope, push, now
-- gives  record, open_row, accept, is_watch, ask

local function record(job, url, verdict, finding)
  if call('HGET', job.rows, url) ~= '' then return end
  call('HSET', job.rows, url, finding)
  call('RPUSH', job.key .. ':log', verdict .. ' ' .. url)
  count(job, verdict, 1)
end

local function open_row(job, url)
  call('HSET', job.rows, url, '')
  call('RPUSH', job.key .. ':order', url)
  count(job, 'total', 1)
end

local function within_budget(job, link)
  local patterns = job.key .. ':patterns'
  local row = call('HMGET', patterns, link.pattern, '+' .. link.pattern)
  local earned = math.min(tonumber(row[2]) or 0, 40 * link.budget)
  if (tonumber(row[1]) or 0) >= link.budget + earned then return false end
  call('HINCRBY', patterns, link.pattern, 1)
  return true
end

-- Takes in a link that a crawl found, and says whether it is new.
local function accept(job, link)
  if link.sitemap then call('HSETNX', job.key .. ':sitemap', link.url, link.sitemap) end
  if call('HEXISTS', job.rows, link.url) == 1 or (link.pattern and not within_budget(job, link)) then return false end
  open_row(job, link.url)
  local cached = not link.finding and job.has_cache and call('HGET', job.key .. ':cached', link.url)
  if cached then
    record(job, link.url, 'ok', cached)
  elseif link.finding then
    record(job, link.url, link.verdict, link.finding)
  elseif link.next_level then
    call('ZADD', job.key .. ':next_level', now, link.lane .. ' ' .. envelope(link.url, link.state))
  else
    push(job, link.lane, envelope(link.url, link.state))
    count(job, 'outstanding', 1)
  end
  return true
end

-- Whether a fact is about a host that was given up. Its helper and the tasks that wait for it count as `idle`.
local function is_watch(fact)
  return string.sub(fact, 1, 5) == 'host:'
end

-- Starts a helper task unless its fact has been asked for before. Returns the fact, or '' while it is not known.
local function ask(job, helper)
  local facts = job.key .. ':facts'
  local known = call('HGET', facts, helper.fact)
  if known then return known end
  call('HSET', facts, helper.fact, '')
  push(job, helper.lane, envelope(helper.url, helper.state), true)
  count(job, 'outstanding', 1)
  if is_watch(helper.fact) then count(job, 'idle', 1) end
  return ''
end
