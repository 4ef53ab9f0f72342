"""A teacher's whole job on one class: its essays, the decisions, the drafts, and the downloads."""
