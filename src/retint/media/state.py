"""Tells that a file has changed without reading it."""

import os


def file_state(status: os.stat_result) -> str:
    """A program can put back a file's date of modification, but not its date of change."""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
