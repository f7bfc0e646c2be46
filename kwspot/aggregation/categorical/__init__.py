"""Aggregators for any table of task, worker and label, with the interface of Crowd-Kit."""
