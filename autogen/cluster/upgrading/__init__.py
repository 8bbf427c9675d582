"""Opening the checkpoints that another build of the game, or of autogen, has written."""
