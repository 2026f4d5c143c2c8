"""The download handler: libcurl for HTTP, c-ares for DNS."""
