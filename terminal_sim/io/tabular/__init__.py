"""Spreadsheets and CSV files as tables of text, and the dates, times and numbers in their cells."""
