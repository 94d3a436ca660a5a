"""A small login backend that uses Watchword. See README.md beside this file."""
