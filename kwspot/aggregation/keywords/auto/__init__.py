"""The default keyword model. `crowd` describes it, and `model` fits it."""
