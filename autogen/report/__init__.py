"""`autogen report`: a recording as one HTML page, made without any of the game's code.

The page holds every value of every tick, in compressed *blobs* that it inflates only when
it shows them. `page` is what runs in the browser.
"""
