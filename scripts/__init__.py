"""What project.yml runs, and the wheel does not need."""
