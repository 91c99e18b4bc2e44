name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      # Ubuntu keeps user namespaces, which the sandbox needs, from programs without an AppArmor profile.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
  # This job has never been run, and neither has claw on macOS. Until it has passed, its failure blocks nothing.
  macos:
    runs-on: macos-15
    timeout-minutes: 30
    continue-on-error: true
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: scripts/setup
      # The system's own bash 3.2 comes first, as on a Mac without Homebrew's.
      - run: >-
          PATH="/bin:$PATH" npx vitest run
          test/host/sandbox/seatbelt.test.ts test/host/shell/old-bash.test.ts
          test/e2e/shell.test.ts test/e2e/install.test.ts
