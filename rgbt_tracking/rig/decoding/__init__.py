"""Turns image messages, raw or compressed, into arrays."""
