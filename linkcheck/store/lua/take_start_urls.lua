-- Moves a batch of scrapy-redis's start list aside, where it stays until a job holds it.
--
-- most
-- returns  the batch, which is an earlier one if that was never turned into a job

local taken = PREFIX .. 'start_urls:taken'
if call('EXISTS', taken) == 0 then
  for _, entry in ipairs(call('LRANGE', PREFIX .. 'start_urls', 0, request.most - 1)) do
    call('RPUSH', taken, entry)
    call('LPOP', PREFIX .. 'start_urls')
  end
end
return call('LRANGE', taken, 0, -1)
