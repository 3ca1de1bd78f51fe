"""The observation `Loops`: what one schedule and one run say about each loop."""
