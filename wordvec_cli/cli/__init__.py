"""The command line: a module for each job, whose commands parse, call and print."""
