"""The site and the browser SDK."""
