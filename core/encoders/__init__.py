"""Pretrained models, the devices that they run on, and embedding with them."""
