"""A project on disk: finding its files, resolving its imports, and the cache's folder."""
