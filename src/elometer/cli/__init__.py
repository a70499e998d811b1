"""The `elometer` command: thin views of the API."""
