"""Arrays on a GPU: their memory, their copies, their order among streams, and other libraries'."""
