"""The line map: the traced origin of every line, kept by content so that branches share it."""
