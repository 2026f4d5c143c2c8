-- Shared part: adding URLs to a job, and recording their results.
--
-- In a job's `rows`, a URL maps to '' while it waits for its result, and then to its finding. A URL that the input
-- has only in other spellings maps to '-': it is fetched, but has no result of its own.

-- Reads the rows of a list of links or results in one call.
local function read_rows(job, entries)
  local urls = {}
  for n = 1, #entries do urls[n] = entries[n].url end
  read_ahead(job.rows, urls)
end

local function record(job, url, verdict, finding)
  if get_field(job.rows, url) ~= '' then return end
  set_field(job.rows, url, finding)
  gather('RPUSH', job.log, verdict .. ' ' .. url)
  count(job, verdict, 1)
end

local function add_row(job, url)
  set_field(job.rows, url, '')
  gather('RPUSH', job.order, url)
  count(job, 'total', 1)
end

-- Against crawl traps: a URL pattern may add `budget` URLs, and one more for each of its pages that led to something
-- else that was new. `patterns` has the first count under the pattern, and the second under '+' and the pattern.
local function within_budget(job, link)
  local patterns = job.key .. ':patterns'
  local row = call('HMGET', patterns, link.pattern, '+' .. link.pattern)
  local earned = math.min(tonumber(row[2]) or 0, 40 * link.budget)
  if (tonumber(row[1]) or 0) >= link.budget + earned then return false end
  call('HINCRBY', patterns, link.pattern, 1)
  return true
end

-- Adds a link to the job, with its finding or as a task. False if the job has it already, or it is over its budget.
local function accept(job, link)
  if link.sitemap then call('HSETNX', job.key .. ':sitemap', link.url, link.sitemap) end
  if link.attached then call('HSETNX', job.key .. ':attached', link.url, link.attached) end
  if get_field(job.rows, link.url) or (link.pattern and not within_budget(job, link)) then return false end
  add_row(job, link.url)
  local cached = not link.finding and job.has_cache and call('HGET', job.key .. ':cached', link.url)
  if cached then
    record(job, link.url, 'ok', cached)
  elseif link.finding then
    record(job, link.url, link.verdict, link.finding)
  elseif link.next_level then
    gather('ZADD', job.key .. ':next_level', now, link.queue .. ' ' .. pack_task(link.url, link.state))
  else
    push(job, link.queue, pack_task(link.url, link.state))
    count(job, 'outstanding', 1)
  end
  return true
end

-- Whether the fact is "has this host come back?". Its helper, and the tasks that wait for it, are counted as `idle`.
local function is_host_check(fact)
  return string.sub(fact, 1, 5) == 'host:'
end

-- Starts a helper task unless its fact has been asked for before. Returns the fact, or '' while it is not known.
local function start_helper(job, helper)
  local known = get_field(job.facts, helper.fact)
  if known then return known end
  set_field(job.facts, helper.fact, '')
  push(job, helper.queue, pack_task(helper.url, helper.state), true)
  count(job, 'outstanding', 1)
  if is_host_check(helper.fact) then count(job, 'idle', 1) end
  return ''
end
