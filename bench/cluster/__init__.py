"""The same two cores as one worker, as two, and as two hosts."""
