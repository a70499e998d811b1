"""The flags of `elometer serve`."""

import argparse


def add_serve_flags(serve: argparse.ArgumentParser) -> argparse.ArgumentParser:
    serve.add_argument("--port", type=int, metavar="N", help="default: 8864, or else any that is free, as with 0")
    serve.add_argument("--no-browser", action="store_true", help="only print the address")
    return serve
