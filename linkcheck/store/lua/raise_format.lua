-- Says that data of a later format may be written from now on.
--
-- format
-- takes  from common: request; from formats: raise_format

raise_format(request.format)
