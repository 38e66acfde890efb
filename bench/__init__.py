"""Benchmarks of Sortal, alone and beside its peers."""
