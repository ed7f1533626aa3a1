"""resvg. Run as a program, it turns its options, as JSON, into a PNG.

It holds Python's lock for the half second that a page takes, which would stop the cursor.
"""

import json
import sys

import resvg_py

if __name__ == "__main__":
    sys.stdout.buffer.write(resvg_py.svg_to_bytes(**json.load(sys.stdin.buffer)))
