-- Puts a finished job's compact form in the place of its plain parts.
--
-- job
-- draft, chunks  the key of the compact form, and how many chunks it must have
-- parts          the plain parts that it holds
-- writes         the job's count of writes before they were read
-- returns        1, or 0 where the job has changed or gone meanwhile

local job = load_job(request.job)
if not job or job.state ~= 'done' or call('HLEN', request.draft) ~= request.chunks then return 0 end
local row = call('HMGET', job.key, 'is_packed', 'writes')
if row[1] or (row[2] or '') ~= request.writes then return 0 end

call('RENAME', request.draft, job.key .. ':packed')
call('PERSIST', job.key .. ':packed')
call('HSET', job.key, 'is_packed', 1)
for _, part in ipairs(request.parts) do call('UNLINK', job.key .. ':' .. part) end
return 1
