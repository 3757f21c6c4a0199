- id: critic-mcp-check
  name: critic-mcp check
  description: Check the claims in documents against their sources.
  entry: critic-mcp check --force-exclude
  language: python
  files: (?i)\.(md|markdown|mdx|rst|txt)$
  # These are written for programs, not for readers.
  exclude: (?i)(requirements|constraints).*\.txt$|(^|/)(CMakeLists|CMakeCache|conanfile|robots|runtime|ads)\.txt$
  # One process, so that the model is loaded once and the caps are for the whole commit.
  require_serial: true
  # pre-commit hides what a passing hook prints, and with it the warnings and the count of open claims.
  verbose: true

- id: critic-mcp-code
  name: critic-mcp check --select code
  description: Check that the docs still match the code. It needs no model and sends nothing.
  entry: critic-mcp check --select code
  language: python
  # A change to the code breaks pages that did not change.
  pass_filenames: false
  always_run: true
