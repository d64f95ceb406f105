"""The job wrapper, hardware selection and the status display."""
