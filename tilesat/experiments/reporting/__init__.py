"""Reports as text, tables, plots and a web page."""
