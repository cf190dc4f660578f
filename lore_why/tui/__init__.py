"""The terminal browser. Text from the repository is only ever rich Text, never markup."""
