"""A boat race. Nothing in here knows how, or whether, it is networked."""
