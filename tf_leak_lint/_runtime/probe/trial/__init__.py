"""The part of `trial` that runs in the program: it seeds, redirects writes, records and stops."""
