"""Reading the records of a sweep: which setting is best, and what each parameter does."""
