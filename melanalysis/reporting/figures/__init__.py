"""Results as Plotly figures and as marks on photographs. Nothing here needs Streamlit."""
