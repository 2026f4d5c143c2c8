-- Keeps out a writer that comes too late.
--
-- takes  from common: PREFIX, NODES, call, request

-- Why the request may not write to the job, or nil where it may.
local function refusal(job)
  if not job then return 'deleted' end
  local lease = request.lease
  if not lease then return nil end
  if call('HEXISTS', PREFIX .. 'leases:' .. lease[1], lease[2]) == 0 then return 'lease lost' end
  -- A running job must be able to end. A full Redis lets a script go on once it has tried to remove something.
  call('ZREM', NODES, '')
  return nil
end
