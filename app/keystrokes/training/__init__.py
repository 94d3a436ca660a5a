"""What training either model needs: tables of typing, devices, an optimizer, error rates."""
