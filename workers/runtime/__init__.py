"""What keeps a worker running: its process, schedule, retries and tidying."""
