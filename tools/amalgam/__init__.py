"""The parts of tools/amalgamate."""
