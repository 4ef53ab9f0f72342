"""The one grading workflow: students, their work, the decisions, and the plan for handing back."""
