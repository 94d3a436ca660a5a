"""The keystroke use cases. Each locks a user's row, lets `Typist` decide, and writes it back."""
