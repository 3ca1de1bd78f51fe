"""IR2Vec's vocabulary: using one, and training one."""
