-- Keeps out a writer that comes too late.
--
-- takes  from common: PREFIX, call, request

-- Why the request may not write to the job, or nil where it may.
local function refusal(job)
  if not job then return 'deleted' end
  local lease = request.lease
  if lease and call('HEXISTS', PREFIX .. 'leases:' .. lease[1], lease[2]) == 0 then return 'lease lost' end
  return nil
end
