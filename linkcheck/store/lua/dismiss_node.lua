-- Returns the leases of a node that is leaving or known to be dead.
--
-- node, strike
-- returns  1 when none are left
-- takes    from common: NODES, call, request; from leases: dismiss

call('ZREM', NODES, '') -- a full Redis lets a script go on once it has tried to remove something
return dismiss(request.node, request.strike) and 1 or 0
