"""Figures, one module per subject. Each function takes computed frames and returns a figure."""
