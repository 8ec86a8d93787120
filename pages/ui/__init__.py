"""What the pages share: the visitor's state, remembered results, safe text, and the explorer."""
