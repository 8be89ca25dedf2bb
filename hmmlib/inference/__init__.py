"""What stands between an `HMM` and the recursions: tables, paths, batches and online filtering."""
