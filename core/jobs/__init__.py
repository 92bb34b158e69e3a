"""The worker's side of a job: messages, progress and the subprocess's loop."""
