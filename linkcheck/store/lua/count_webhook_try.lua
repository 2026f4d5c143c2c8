-- Counts one more try of a job's webhook, without bringing back the key of a job that has been deleted.
--
-- job      the job's uid
-- returns  the number of tries, or 0 for a deleted job

local job = load_job(request.job)
return job and call('HINCRBY', job.key, 'webhook_tries', 1) or 0
