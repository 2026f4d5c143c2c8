"""`linkcheck fix`: finding what a faulty link should be, and changing its bytes and no others."""
