"""The command line. Commands parse arguments, call a query and render its answer."""
