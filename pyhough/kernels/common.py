"""The constants that the libraries share. `make generate` writes this file from cuda/."""

ALL_LANES = 4294967295
CHUNK = 16
MAX_PIXELS = 268435456
MAX_SIDE = 32768
ROUNDER = 12582912
ROWS_AT_ONCE = 8
WARP = 32
