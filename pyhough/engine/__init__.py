"""How a job runs: one Request, and one `execute` for an image or a batch on any device."""
