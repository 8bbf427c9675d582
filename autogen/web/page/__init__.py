"""What runs in the browser. `page.js` starts it, and `player.py` runs the game."""
