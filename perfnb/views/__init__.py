"""Results as text, HTML and plots. A view never measures."""
