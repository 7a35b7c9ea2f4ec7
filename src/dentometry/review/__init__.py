"""The page on which a clinician checks, corrects and approves results, and its server."""
