"""Learning management systems: what each exports, and what it imports."""
