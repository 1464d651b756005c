"""The parts of Thresholds and Study. Both show what the same plan finds."""
