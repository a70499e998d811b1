"""Requests: each operation's options, declared once for the command line, the web app and the Python API."""
