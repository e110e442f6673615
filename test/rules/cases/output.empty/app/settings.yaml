# Moved to another app.
