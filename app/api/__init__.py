"""The HTTP face: routers, keys and problem replies."""
