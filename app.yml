# The GitHub App manifest that /setup registers. /setup adds the name and this server's addresses.
# docs/security.md gives the reason for each permission.
description: Learns which places in a repository change together, and tells a pull request which one it missed.
public: false

default_permissions:
  checks: write
  contents: read
  issues: read
  merge_queues: read
  metadata: read
  pull_requests: write

# GitHub always sends `installation` and `installation_repositories`, and refuses a manifest that lists them.
default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
  - pull_request_review_comment
  - push
  - repository
