"""What people have put on a surface: labels, ranked points, zones and corrections, and how they follow it."""
