"""What the web server and the workers share through Redis: tasks, installed repositories and metrics."""
