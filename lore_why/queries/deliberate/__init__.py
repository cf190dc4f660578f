"""Lines that the record shows to be there on purpose, and code that a user did not want."""
