"""What the jobs share: argument checks, dispatch, conversions and records."""
