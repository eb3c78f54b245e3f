"""The report of a run of train, tune or validate: ``contents`` builds it as data, and ``page`` writes it as HTML."""
