-- Part of exchange.lua: keeps a crawl from spending its requests on other views of pages that it knows.
--
-- The worker marks the links that may lead to a view (core/crawling/views.py). They wait by pattern. Each pattern has
-- credit for a few samples, and gets more for each that brings something new. What still waits at the end is cut.

local ENOUGH = 60 -- new bytes of text that make a page one of its own, as in gist.py
local AMPLE, SCANT = 10, 3 -- credits
local RELEASED_AT_ONCE, LOOKED_AT_ONCE = 8, 500

-- A pattern's name starts with its rank: 0 for links on content, 1 for others that name something new, 2 for the rest.
local function credit_of(name)
  return string.sub(name, 1, 1) == '2' and SCANT or AMPLE
end

-- Adds to a pattern's credit, and spends what it has on its waiting links.
local function spend_credit(job, name, gain)
  local credits, waiting = job.key .. ':credits', job.key .. ':waiting'
  local is_of_filters = string.find(name, '=.*=.*=') -- each set of keys is a pattern, so there are many such
  local credit = (tonumber(call('HGET', credits, name)) or (is_of_filters and SCANT) or credit_of(name)) + gain
  local entries = call('ZRANGEBYLEX', waiting, '[' .. name .. '\n', '(' .. name .. '\v', 'LIMIT', 0, math.min(credit, 100))
  for _, entry in ipairs(entries) do
    call('ZREM', waiting, entry)
    call('ZADD', job.key .. ':next_samples', 0, entry)
  end
  call('HSET', credits, name, credit - #entries)
end

local function put_off(job, link, page, standing)
  local is_on_content = not (standing or page.is_unlisted)
  -- The keys of a query combine without end, so beyond content all queries on a path are one pattern.
  local name = is_on_content and '0' .. link.view or (link.is_new and '1' or '2') .. string.match(link.view, '^[^?]*%??')
  link.parts = nil
  call(link.is_doubted and 'HSETNX' or 'HSET', job.key .. ':cut', link.url, cjson.encode(link))
  local entry = name .. '\n' .. link.url
  if call('ZSCORE', job.key .. ':next_samples', entry) then return end -- it has had its credit
  call('ZADD', job.key .. (link.is_owed and not standing and ':next_samples' or ':waiting'), 0, entry)
  set_flag(job, 'has_views')
  spend_credit(job, name, 0)
end

-- If the URL was a sample, it has brought something new.
local function reward(job, url)
  local name = job.has_views and call('HGET', job.key .. ':samples', url)
  if name then
    call('HDEL', job.key .. ':samples', url)
    spend_credit(job, name, credit_of(name))
  end
end

local function accept_from_page(job, link)
  if not accept(job, link) then return false end
  if link.is_doubted then
    call('HSET', job.key .. ':doubted', link.url, '')
    set_flag(job, 'has_views')
  end
  return true
end

-- Content comes first: samples are queued only when their host has nothing else. Returns true if more could be now.
local function release_samples(job)
  local next_samples, cut, released = job.key .. ':next_samples', job.key .. ':cut', 0
  for _ = 1, LOOKED_AT_ONCE do
    local entry = call('ZRANGE', next_samples, 0, 0)[1]
    if not entry or released == RELEASED_AT_ONCE then return false end
    local name, url = string.match(entry, '^(.-)\n(.*)')
    local stored = call('HGET', cut, url)
    local link = stored and cjson.decode(stored)
    if link and released == 0 and length_of(job, link.queue) > 0 then return false end
    call('ZREM', next_samples, entry)
    call('HDEL', cut, url)
    count(job, 'outstanding', 0) -- makes `with_counts` see whether the job is over
    if link and accept_from_page(job, link) then
      released = released + 1
      call('HSET', job.key .. ':samples', url, name)
    else
      spend_credit(job, name, 1) -- a plain link has had it fetched meanwhile
    end
  end
  return true
end

-- Marks the links whose URLs have a part that the job has not met. True if one of them is no suspect.
local function mark_new_links(job, links)
  local has_new, shortest_first = false, {}
  for n, link in ipairs(links) do shortest_first[n] = link end
  table.sort(shortest_first, function(one, other) return #one.url < #other.url end) -- a page before its views
  for _, link in ipairs(shortest_first) do
    link.is_new = link.parts and call('SADD', job.key .. ':parts', unpack(link.parts)) > 0
    has_new = has_new or (link.is_new and not link.is_suspect)
  end
  return has_new
end

-- A text is also new if only pages with longer addresses have had it: a revision may come before its page.
local function is_new_text(job, page, digest)
  local simplest = tonumber(call('HGET', job.key .. ':texts', digest))
  if simplest and simplest <= page.steps then return false end
  call('HSET', job.key .. ':texts', digest, page.steps)
  return true
end

local function has_new_text(job, page)
  local new = 0
  for _, digest in ipairs(page.gist or NONE) do new = new + (is_new_text(job, page, digest) and digest % 100 or 0) end
  return new >= ENOUGH
end

-- False for a page of its own. Else one of these, from the most doubtful to the least:
--   'view'    another view of a page. What only views link to is no finding
--   'repeat'  a sample or `noindex`, with nothing new but its heading. It is blamed only where no simpler page is
--   'copy'    it was plainly linked, and has nothing new. Like the others, its links must name something new
local function standing_of(job, target, page, links, is_first)
  local has_new_links = mark_new_links(job, links)
  if not is_first then return call('HGET', job.key .. ':views', page.url) end
  local has_new_heading = page.heading and is_new_text(job, page, page.heading)
  local says_more = has_new_text(job, page) or (has_new_heading and page.is_record) or page.is_content
  local standing = false
  if page.is_view or (page.may_be_a_revision and not has_new_heading) then
    standing = 'view'
  elseif not (says_more or has_new_links) then
    local is_doubtful = page.is_unlisted or (job.has_views and call('HEXISTS', job.key .. ':samples', page.url) == 1)
    standing = is_doubtful and 'repeat' or 'copy'
  end
  if standing then call('HSET', job.key .. ':views', page.url, standing) end
  if has_new_links or not standing then reward(job, target) end
  return standing
end

local function must_wait(link, standing)
  if link.view == nil or link.is_suspect then return link.is_suspect end
  return not link.is_new and (link.needs_new_part or (standing and (standing ~= 'copy' or not link.is_paging)))
end
