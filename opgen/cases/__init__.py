"""What schedules and `verify` make their cases from. Everything is seeded, so a run repeats exactly."""
