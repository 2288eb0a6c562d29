"""What people supply to steer the color."""
