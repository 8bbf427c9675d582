"""Stock components, one package for each family."""
