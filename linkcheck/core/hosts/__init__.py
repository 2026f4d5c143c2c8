"""How a host is treated: its pace, when to try again or give up, and through which proxy."""
