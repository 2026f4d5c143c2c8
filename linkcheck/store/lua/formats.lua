-- The number of the stored format, which only ever rises.
--
-- takes  from common: PREFIX, call

local function raise_format(format)
  if (tonumber(call('GET', PREFIX .. 'format')) or 0) < format then call('SET', PREFIX .. 'format', format) end
end
