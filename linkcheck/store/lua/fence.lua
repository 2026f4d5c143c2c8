-- Shared part: refuses a write to a job that has been deleted, or by a worker that has lost its lease.

-- Why the request may not write to the job, or nil where it may.
local function refusal(job)
  if not job then return 'deleted' end
  local lease = request.lease
  if not lease then return nil end
  if call('HEXISTS', PREFIX .. 'leases:' .. lease[1], lease[2]) == 0 then return 'lease lost' end
  write_even_if_full() -- a running job must be able to end
  return nil
end
