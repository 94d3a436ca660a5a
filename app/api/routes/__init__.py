"""A route parses, calls one service and shapes the reply."""
