"""The bundled datasets. This folder is installed as `hls_gym.data`, and holds data only."""
