"""A case is one launch, lifted out of a program: taking it, storing it, and setting it up again."""
