"""Routes whose bodies or work may be large, and which hand both to the process pool."""
