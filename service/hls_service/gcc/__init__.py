"""GCC, and our plug-in that runs its passes in another order."""
