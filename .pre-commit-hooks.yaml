- id: presync
  name: presync
  description: Checks the apps that the changed files belong to
  entry: plugin check --fleet --changed
  language: node
  require_serial: true
  # A commit that only deletes files passes no names.
  always_run: true
