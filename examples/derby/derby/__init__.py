"""A demolition derby on a farm, for browsers and native windows together."""
