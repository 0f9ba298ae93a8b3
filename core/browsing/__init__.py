"""Posts and clusters as researchers look through them."""
