"""The domain: no Streamlit and no job queue."""
