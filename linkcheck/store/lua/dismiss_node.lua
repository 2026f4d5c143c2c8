-- Puts back the tasks of a node that is leaving, or is known to be dead.
--
-- node
-- crashed  whether it died, which is counted against each of its tasks
-- returns  1 when it holds no more, else 0: call again

write_even_if_full()
local is_gone
with_hosts(function() is_gone = dismiss(request.node, request.crashed) end)
return is_gone and 1 or 0
