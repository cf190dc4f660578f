"""The language server: the answer to `why` under an editor's cursor."""
