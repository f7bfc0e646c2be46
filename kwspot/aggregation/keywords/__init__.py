"""Methods that turn answers to keyword tasks into words with spans. Start at `methods`."""
