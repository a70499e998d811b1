"""A module for each command: its call, the outputs that it claims, and which view shows its answer."""
