"""What every part of the engine uses: refusals, progress, array types, and text for people and for R."""
