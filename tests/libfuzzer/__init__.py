"""Coverage-guided fuzzing of the parsers, under AddressSanitizer."""
