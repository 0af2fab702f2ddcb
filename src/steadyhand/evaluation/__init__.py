"""Scoring a model and its tools on a file of tasks."""
