"""Watchword: making passwords, and recognising how they are typed."""
