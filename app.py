import streamlit as st

from pages.ui.server import housekeeping


def apologise(error: Exception) -> bool:
    """The traceback goes to the server's log, and never to the visitor."""
    st.error("Something went wrong in varsift itself. Your data is still loaded: try other settings.")
    return True


app = st.App("pages/shell.py", lifespan=housekeeping, on_script_error=apologise)
