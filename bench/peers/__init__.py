"""Runners for other programs. Each reads a CSV file, writes labels, and prints one line of JSON."""
