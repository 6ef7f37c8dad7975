"""The memory page, for a clone and for the App."""
