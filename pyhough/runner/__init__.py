"""Users' own kernels: loading them, checking their arguments, and timing their launches."""
