"""A package, so that its conftest and that of tests/cli have different names."""
