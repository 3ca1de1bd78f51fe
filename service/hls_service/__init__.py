"""The compilers behind hls-gym. Nothing here knows of Gymnasium."""
