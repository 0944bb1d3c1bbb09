"""A small database of each format version, which every later pxq must open."""

from pathlib import Path

FOLDER = Path(__file__).parent
