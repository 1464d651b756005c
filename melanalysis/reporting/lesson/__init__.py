"""The class as HTML, written once for both the dashboard and the pack that is handed out."""
