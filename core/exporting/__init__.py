"""The tables that leave Relook, and writing them as files."""
