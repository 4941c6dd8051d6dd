"""Reports, projects and tables to files, one module a format."""
