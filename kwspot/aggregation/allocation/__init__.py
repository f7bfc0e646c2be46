"""Who is asked what, and when to stop. Start from `policies.start_allocation`."""
