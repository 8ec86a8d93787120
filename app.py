import streamlit as st

app = st.App("pages/shell.py")
