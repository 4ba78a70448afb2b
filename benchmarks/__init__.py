"""Timings beside other programs. See docs/speed.md."""
