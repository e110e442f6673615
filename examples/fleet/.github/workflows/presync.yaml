name: presync
on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Your copy of presync, at the release that your hosts run.
      - uses: example/presync@v0.2.0
        with:
          policy: policy
          comment: true
