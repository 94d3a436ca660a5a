"""Routes that the server answers itself: logins, and the settings and records around them."""
