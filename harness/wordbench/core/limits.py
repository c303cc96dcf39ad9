"""Stated limits, each well above what people really bring. Input past one is refused at once."""

MAX_DIMENSIONS = 16_384
MAX_TOKEN_BYTES = 10_000
MAX_GRID_JOBS = 10_000
MAX_EXPANSION = 200  # bytes out of an archive per byte in; text and vectors stay under 20
FREE_EXPANSION_BYTES = 256 << 20  # below this size any ratio is harmless
MAX_WINDOW = 1_000
