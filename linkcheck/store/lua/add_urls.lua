-- Adds URLs to a job. Running it twice changes nothing.
--
-- job      the job's uid
-- links    a list of NewUrl (messages.py). Several spellings of one `target` get a row each, and share one task
-- lease    {node, token}, where the write needs one
-- returns  'done', 'deleted' or 'lease lost'

local job = load_job(request.job)
local refused = refusal(job)
if refused then return refused end
if job.state == 'done' then return 'done' end -- it has all its URLs, perhaps in compact form
local spellings = {}

with_counts(function()
  read_rows(job, request.links)
  for _, link in ipairs(request.links) do
    local row = get_field(job.rows, link.url)
    if row == '-' then -- it already has a task, from another spelling
      add_row(job, link.url)
      if link.finding then record(job, link.url, link.verdict, link.finding) end
    elseif not link.target then
      if not row then accept(job, link) end
    elseif not row then
      add_row(job, link.url)
      spellings[link.target] = spellings[link.target] or {}
      table.insert(spellings[link.target], cjson.encode(link.url) .. ',')
      -- A target whose own row came from the cache has no task yet.
      local target_row = get_field(job.rows, link.target)
      if not target_row then set_field(job.rows, link.target, '-') end
      if not target_row or (#target_row > 1 and #spellings[link.target] == 1
          and call('HEXISTS', job.key .. ':spellings', link.target) == 0) then
        push(job, link.queue, pack_task(link.target, link.state))
        count(job, 'outstanding', 1)
      end
    end
  end

  for target, added in pairs(spellings) do
    local key = job.key .. ':spellings'
    call('HSET', key, target, (call('HGET', key, target) or '') .. table.concat(added))
    set_flag(job, 'has_spellings')
  end
  count(job, 'outstanding', 0) -- makes `with_counts` look at the job
end)
return 'done'
