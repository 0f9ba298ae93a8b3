"""The Streamlit app. Its views lay out the pages and call the services."""
