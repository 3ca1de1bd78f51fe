"""A user's own build, whatever its compiler: a copy of their folder, their commands, and the ELF files."""
