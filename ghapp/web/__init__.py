"""The HTTP service: webhooks, the memory API and set-up."""
