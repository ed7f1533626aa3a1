"""Laying lines of music on a screen."""
