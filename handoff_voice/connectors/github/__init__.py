"""GitHub: pull request triage, and tickets as issues."""
