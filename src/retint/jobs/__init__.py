"""The one runner of folders, films and audits: on this machine's threads, or on a cluster."""
