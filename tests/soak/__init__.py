"""Many clients at once, for a long time, with cancels and dropped sockets."""
