"""Speed and memory, beside what users would deploy instead."""
