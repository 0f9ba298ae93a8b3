"""The public Python API. It works on the workspace that RELOOK_HOME names."""
