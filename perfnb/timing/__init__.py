"""Calling one variant and timing it.

This folder runs beside the workload, which may be in an old environment. It imports only the standard library and
itself, and keeps to Python 3.6.
"""
