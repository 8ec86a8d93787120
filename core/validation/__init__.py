"""Running methods on other rows than they were fitted to: cross-validation, comparison and stability."""
