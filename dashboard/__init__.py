"""The Streamlit app. It reads the store, records decisions and enqueues runs."""
