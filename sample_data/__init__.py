"""The demo corpus: model-written posts about invented groups, with simulated votes."""
