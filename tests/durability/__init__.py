"""Changes under crashes, faults and concurrency, beside a model of what must be there."""
